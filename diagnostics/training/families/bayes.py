import numpy as np
from scipy import sparse, special
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

from diagnostics.predictor.bayes import Bayes
from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.network import Network
from diagnostics.training.families.lesson import Learnt, Lesson, Matrix, floats


def naive_bayes(lesson: Lesson) -> Learnt:
    """Numbers get bell curves, and everything else gets counts. Their evidence adds up."""
    layout, settings, classes = lesson.layout, lesson.settings, lesson.classes
    numbers, first_term = len(layout.numbers), layout.width - int((layout.terms >= 0).sum())
    bells, gaps = slice(0, numbers), slice(numbers, numbers + len(layout.gaps))
    totals = np.bincount(lesson.labels, lesson.weights)
    priors = np.log(totals / totals.sum())
    weights, biases = np.zeros((layout.width, classes)), priors.copy()
    means, variances = np.empty((0, classes)), np.empty((0, classes))
    matrix, parts = lesson.matrix(lesson.rows), []

    def block(whole: Matrix, span: slice) -> Matrix:
        part = whole[:, span]
        return part.toarray() if span is bells and sparse.issparse(part) else part

    for span in (bells, gaps, slice(gaps.stop, first_term), slice(first_term, layout.width)):
        if span.start == span.stop:
            continue
        if span is bells:
            part = GaussianNB(var_smoothing=settings["var_smoothing"])
            part.fit(block(matrix, span), lesson.labels, lesson.weights)
            means, variances = floats(part.theta_.T), floats(part.var_.T)
            biases -= np.log(2 * np.pi * variances).sum(axis=0) / 2
        elif span is gaps:
            part = BernoulliNB(alpha=settings["alpha"])
            part.fit(block(matrix, span), lesson.labels, lesson.weights)
            filled = np.log1p(-np.exp(part.feature_log_prob_.T))
            weights[span] = part.feature_log_prob_.T - filled
            biases += filled.sum(axis=0)
        else:
            part = MultinomialNB(alpha=settings["alpha"])
            part.fit(block(matrix, span), lesson.labels, lesson.weights)
            weights[span] = part.feature_log_prob_.T
        parts.append((span, part))

    def expected(rows: Ints) -> Floats:
        asked, joint = lesson.matrix(rows), np.tile(priors, (len(rows), 1))
        for span, part in parts:
            joint += part.predict_joint_log_proba(block(asked, span)) - priors
        # So far from every class, rounding alone decides between them.
        joint[joint.max(axis=1) < -1e8] = np.nan
        return floats(special.softmax(joint, axis=1))

    return Learnt(Bayes(Network((weights,), (biases,)), means, variances), "logits", expected)
