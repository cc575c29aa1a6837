import numpy as np
from scipy import linalg, optimize, sparse, special
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from diagnostics.predictor.compiled import Floats, Ints
from diagnostics.predictor.features import Sparse
from diagnostics.predictor.fitted import Link
from diagnostics.predictor.points import Kernel, Neighbours, Points
from diagnostics.training.families.lesson import Learnt, Lesson, Matrix, floats
from diagnostics.training.layouts import as_scipy, from_scipy

LANDMARKS = 1_000
_KERNEL_CELLS = 60_000_000


def knn(lesson: Lesson) -> Learnt:
    size = len(lesson.rows)
    count, weights = min(lesson.settings["n_neighbors"], size), lesson.settings["weights"]
    # The earlier of two equally near rows counts, so a file sorted by label must be shuffled.
    order = np.random.default_rng(lesson.seed).permutation(size)
    rows, labels = lesson.rows[order], lesson.labels[order]
    outputs, values = (labels, np.ones(size)) if lesson.classes else (np.zeros(size), labels)
    votes = Sparse(np.arange(size + 1), outputs.astype(np.int32), floats(values))
    model = Neighbours(
        _points(lesson, rows), votes, lesson.classes or 1, count, weights == "distance"
    )

    def expected(asked: Ints) -> Floats:
        kind = KNeighborsClassifier if lesson.classes else KNeighborsRegressor
        estimator = kind(count, weights=weights, algorithm="brute").fit(lesson.matrix(rows), labels)
        answers = floats(lesson.answers_of(estimator)(asked))
        # Rounding decides a tie for last place, and the weight of a neighbour at no distance.
        matrix = lesson.matrix(asked)
        squares = estimator.kneighbors(matrix, min(count + 1, size))[0] ** 2
        noise = 1e-9 * (1 + lesson.layout.sparse(lesson.features, asked).squared_lengths())
        if count < size:
            answers[squares[:, -1] - squares[:, -2] <= noise * (1 + squares[:, -1])] = np.nan
        if weights == "distance":
            answers[squares[:, 0] <= 1e3 * noise] = np.nan
        return answers

    return Learnt(model, "votes" if lesson.classes else "quantity", expected)


def kernel(lesson: Lesson) -> Learnt:
    """Ridge regression on a kernel's features: exact until the rows outnumber the landmarks.

    SVC would take hours on a large table, and has no probabilities of its own. One method for
    every size also keeps a learning curve free of steps.
    """
    settings, size = lesson.settings, len(lesson.rows)
    matrix = lesson.matrix(lesson.rows)
    landmarks = min(size, LANDMARKS, max(50, _KERNEL_CELLS // size))
    gamma, degree = _gamma(lesson, matrix), settings["degree"]
    mapping = Nystroem(
        settings["kernel"],
        gamma=gamma,
        degree=degree,
        coef0=1,
        n_components=landmarks,
        random_state=lesson.seed,
    )
    mapped = mapping.fit_transform(matrix)
    targets = lesson.labels[:, None]
    if lesson.classes:
        targets = np.where(targets == np.arange(lesson.classes), 1.0, -1.0)
    ridge = Ridge(alpha=1 / (2 * settings["C"])).fit(mapped, targets, lesson.weights)
    sharpness = _sharpness(lesson, ridge, mapped, targets) if lesson.classes else 1.0
    model = Kernel(
        _points(lesson, lesson.rows[mapping.component_indices_]),
        settings["kernel"],
        gamma,
        degree,
        floats(sharpness * mapping.normalization_.T @ np.atleast_2d(ridge.coef_).T),
        floats(sharpness * np.atleast_1d(ridge.intercept_)),
    )

    def expected(rows: Ints) -> Floats:
        scores = ridge.predict(mapping.transform(lesson.matrix(rows)))
        return floats(special.softmax(sharpness * scores, axis=1) if lesson.classes else scores)

    note = f"To stay quick, the kernel compares each row with {landmarks:,} of the training rows."
    link: Link = "logits" if lesson.classes else "quantity"
    return Learnt(model, link, expected, notes=(note,) if landmarks < size else ())


def _points(lesson: Lesson, rows: Ints) -> Points:
    matrix = lesson.layout.sparse(lesson.features, rows)
    by_slot = as_scipy(matrix, lesson.layout.width).T.tocsr()
    return Points(from_scipy(by_slot), matrix.squared_lengths())


def _gamma(lesson: Lesson, matrix: Matrix) -> float:
    gamma, width = lesson.settings["gamma"], lesson.layout.width
    if gamma == "scale":
        squares = matrix.power(2) if sparse.issparse(matrix) else matrix**2
        return float(1 / (width * (squares.mean() - matrix.mean() ** 2) or 1))
    return 1 / width if gamma == "auto" else float(gamma)


def _sharpness(lesson: Lesson, ridge: Ridge, mapped: Floats, targets: Floats) -> float:
    """The factor that turns scores into honest probabilities.

    It is chosen on the score each row would get if it were left out, which ridge regression
    gives without another fit. A row's synthetic copies are left out with it.
    """
    weights = np.ones(len(mapped)) if lesson.weights is None else lesson.weights
    misses = targets - ridge.predict(mapped)
    centred = mapped - np.average(mapped, axis=0, weights=weights)
    centred *= np.sqrt(weights)[:, None]
    gram = centred.T @ centred
    gram += np.eye(len(gram)) * (ridge.alpha + 1e-12 * gram.trace())
    together = _with_their_copies(lesson)[:: 1 + len(mapped) // 5_000]
    some, roots = together.ravel(), np.sqrt(weights[together])[:, :, None]
    whitened = linalg.solve_triangular(
        linalg.cholesky(gram, lower=True), centred[some].T, lower=True
    ).T.reshape(*together.shape, -1)
    whitened = np.concatenate([whitened, roots / np.sqrt(weights.sum())], axis=2)
    leverage = whitened @ whitened.transpose(0, 2, 1)
    room = (1 + 1e-9) * np.eye(together.shape[1]) - leverage
    left_out = np.linalg.solve(room, roots * misses[together]) / roots
    scores = targets[some] - left_out.reshape(len(some), -1)
    of_truth = scores[targets[some] > 0]

    def log_loss(factor: float) -> float:
        return float(weights[some] @ (special.logsumexp(factor * scores, 1) - factor * of_truth))

    return float(optimize.minimize_scalar(log_loss, bounds=(0.1, 30), method="bounded").x)


def _with_their_copies(lesson: Lesson) -> Ints:
    """A line of places for each row that has copies; or, if none has, for each row alone."""
    origins = np.arange(len(lesson.rows)) if lesson.origins is None else lesson.origins
    sizes, order = np.bincount(origins), np.argsort(origins, kind="stable")
    most = int(sizes.max())
    lines: Ints = order[sizes[origins[order]] == most].reshape(-1, most)
    return lines
