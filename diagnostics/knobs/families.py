"""The allowed list. Ranges are wide enough for any experiment and stop a slip of the finger."""

from dataclasses import replace

from diagnostics.knobs.knob import CLASSES, QUANTITY, Family, Knob

# A table reads better with each knob's facts kept together.
# fmt: off
CLASS_WEIGHT = Knob(
    "class_weight", "Class weights",
    "“balanced” makes each class count equally in training, however rare it is.",
    "choice", None, choices=(None, "balanced"), tasks=CLASSES,
)
C = Knob(
    "C", "Freedom to fit",
    "Higher follows the training rows more closely. Lower regularises more.",
    "float", 1.0, 1e-10, 1e10,
)
MAX_DEPTH = Knob(
    "max_depth", "Greatest depth",
    "How many questions a tree may ask in a row. “none” sets no limit.",
    "int", None, 1, 1_000, choices=(None,),
)
MIN_LEAF = Knob(
    "min_samples_leaf", "Fewest rows in a leaf",
    "Higher stops a tree from making a rule out of a handful of rows.",
    "int", 1, 1, 1_000_000,
)
MAX_LEAVES = Knob(
    "max_leaf_nodes", "Most leaves in a tree",
    "More leaves allow finer rules. “none” sets no limit.",
    "int", None, 2, 100_000, choices=(None,), main=False,
)
MAX_FEATURES = Knob(
    "max_features", "Features tried at each split",
    "Fewer make the trees differ more, which reduces overfitting in a forest.",
    "share", None, 1e-4, 100_000, choices=("sqrt", "log2", None), main=False,
)
TOLERANCE = Knob(
    "tol", "Tolerance", "An improvement smaller than this counts as none.",
    "float", 1e-4, 0, 1_000, main=False,
)
STOPPING = (
    Knob(
        "validation_fraction", "Share set aside for early stopping",
        "These rows come out of the training part, never out of dev.",
        "float", 0.1, 0.01, 0.5, main=False,
    ),
    Knob(
        "n_iter_no_change", "Patience", "How many rounds without improvement end the training.",
        "int", 10, 1, 5_000, main=False,
    ),
)
GROWING = (
    MAX_DEPTH,
    MIN_LEAF,
    MAX_LEAVES,
    Knob(
        "min_samples_split", "Fewest rows to split", "A smaller group of rows becomes a leaf.",
        "int", 2, 2, 1_000_000, main=False,
    ),
    Knob(
        "ccp_alpha", "Pruning", "Higher cuts off more of the branches that gain little.",
        "float", 0.0, 0, 1e15, main=False,
    ),
    Knob(
        "criterion", "Measure of a split", "How a tree judges a question. It seldom matters.",
        "choice", "gini", choices=("gini", "entropy", "log_loss"), tasks=CLASSES, main=False,
    ),
)

LINEAR = Family(
    "linear", "Linear model",
    "Adds up a weight for each input: logistic regression for classes, ridge regression for a "
    "quantity. Quick and hard to overfit, but it cannot follow a curve.",
    (
        replace(C, tasks=CLASSES),
        Knob(
            "alpha", "Regularisation (alpha)", "Higher pulls the weights towards zero.",
            "float", 1.0, 0, 1e12, tasks=QUANTITY,
        ),
        Knob(
            "max_iter", "Most iterations", "Raise it if the run says that it stopped too soon.",
            "int", 100, 1, 100_000, tasks=CLASSES,
        ),
        replace(TOLERANCE, tasks=CLASSES),
        CLASS_WEIGHT,
    ),
)
TREE = Family(
    "tree", "Decision tree",
    "Asks a chain of yes-or-no questions. With no limits it memorises its training rows.",
    (*GROWING, MAX_FEATURES, CLASS_WEIGHT),
)
FOREST = Family(
    "forest", "Random forest",
    "Averages many trees, each grown on a different sample. Good without tuning, but large.",
    (
        Knob(
            "n_estimators", "Trees", "More are steadier and slower. They do not overfit more.",
            "int", 100, 1, 2_000,
        ),
        *GROWING,
        replace(MAX_FEATURES, default="sqrt", tasks=CLASSES, main=True),
        replace(MAX_FEATURES, default=1.0, tasks=QUANTITY, main=True),
        Knob(
            "bootstrap", "Sample rows for each tree", "With “false”, every tree sees every row.",
            "choice", True, choices=(True, False), main=False,
        ),
        CLASS_WEIGHT,
    ),
)
BOOSTING = Family(
    "boosting", "Gradient boosting",
    "Builds small trees one after another, each correcting those before it. Usually the best "
    "choice for a table.",
    (
        Knob(
            "max_iter", "Rounds", "Each round adds trees. More fit the training rows better.",
            "int", 100, 1, 5_000,
        ),
        Knob(
            "learning_rate", "Learning rate",
            "How much each round corrects. Lower is more careful and needs more rounds.",
            "float", 0.1, 1e-8, 10,
        ),
        replace(MAX_LEAVES, default=31, high=4_096, main=True),
        MAX_DEPTH,
        replace(MIN_LEAF, default=20),
        Knob(
            "l2_regularization", "Regularisation (L2)", "Higher makes each leaf more cautious.",
            "float", 0.0, 0, 1e9,
        ),
        Knob(
            "max_features", "Share of features tried at each split", "Lower regularises more.",
            "float", 1.0, 1e-4, 1, main=False,
        ),
        Knob(
            "max_bins", "Steps per number", "Each number is rounded to at most this many values.",
            "int", 255, 2, 255, main=False,
        ),
        Knob(
            "early_stopping", "Early stopping",
            "Stops when rows set aside no longer improve. “auto” is on above 10,000 training rows.",
            "choice", "auto", choices=("auto", True, False),
        ),
        *STOPPING,
        replace(TOLERANCE, default=1e-7),
        CLASS_WEIGHT,
    ),
)
MLP = Family(
    "mlp", "Neural network",
    "Layers of weighted sums that can follow any curve. It needs more rows and more time.",
    (
        Knob(
            "hidden_layer_sizes", "Hidden layers",
            "The width of each layer, such as 64, 32. Wider and deeper can fit more.",
            "layers", (100,), 1, 2_048,
        ),
        Knob(
            "shared", "One network for all labels",
            "With “true”, the labels share the hidden layers, so each can gain from what the "
            "others teach. With “false”, each has a network of its own, and the two ways are "
            "compared.",
            "choice", False, choices=(False, True), tasks=("multilabel",),
        ),
        Knob(
            "alpha", "Regularisation (alpha)", "Higher pulls the weights towards zero.",
            "float", 1e-4, 0, 1e6,
        ),
        Knob(
            "learning_rate_init", "Learning rate",
            "The size of each step. Too low learns slowly; too high never settles.",
            "float", 1e-3, 1e-10, 10,
        ),
        Knob(
            "max_iter", "Most epochs", "An epoch is one pass over the training rows.",
            "int", 200, 1, 10_000,
        ),
        Knob(
            "activation", "Activation", "The bend in each layer. “identity” makes it linear.",
            "choice", "relu", choices=("relu", "tanh", "logistic", "identity"), main=False,
        ),
        Knob(
            "solver", "Optimiser", "“adam” suits most data; “lbfgs” can be better on few rows.",
            "choice", "adam", choices=("adam", "sgd", "lbfgs"), main=False,
        ),
        Knob(
            "batch_size", "Rows in a batch", "How many rows each step looks at. “auto” is 200.",
            "int", "auto", 1, 100_000, choices=("auto",), main=False,
        ),
        Knob(
            "early_stopping", "Early stopping", "Stops when rows set aside no longer improve.",
            "choice", False, choices=(False, True),
        ),
        *STOPPING,
        TOLERANCE,
        CLASS_WEIGHT,
    ),
)
KNN = Family(
    "knn", "Nearest neighbours",
    "Answers as the most similar training rows did. It keeps all of them, so it is slow on a "
    "large table, and columns that do not matter mislead it.",
    (
        Knob(
            "n_neighbors", "Neighbours", "More give smoother answers. One memorises.",
            "int", 5, 1, 2_000,
        ),
        Knob(
            "weights", "Votes", "With “distance”, a nearer row counts for more.",
            "choice", "uniform", choices=("uniform", "distance"),
        ),
    ),
)
NAIVE_BAYES = Family(
    "naive_bayes", "Naive Bayes",
    "Treats each input as separate evidence for a class. Very quick, and good on text.",
    (
        Knob(
            "alpha", "Smoothing of categories and words",
            "Higher trusts a rare category or word less.",
            "float", 1.0, 1e-6, 1e6,
        ),
        Knob(
            "var_smoothing", "Smoothing of numbers", "Higher widens each class's bell curve.",
            "float", 1e-9, 1e-12, 1e6,
        ),
        CLASS_WEIGHT,
    ),
    tasks=CLASSES,
)
KERNEL = Family(
    "kernel", "Kernel machine",
    "A least-squares support vector machine: it weighs how similar a row is to training rows. "
    "Good at smooth, curved patterns in small and middling tables.",
    (
        replace(C, high=1e6),
        Knob(
            "gamma", "Narrowness (gamma)",
            "Higher counts only very close rows as similar. “scale” suits it to the data.",
            "float", "scale", 1e-9, 1e6, choices=("scale", "auto"),
        ),
        Knob(
            "kernel", "Kernel", "How similarity is measured. “rbf” goes by distance.",
            "choice", "rbf", choices=("rbf", "poly", "linear"),
        ),
        Knob(
            "degree", "Degree", "The power of the “poly” kernel.",
            "int", 3, 1, 6, main=False,
        ),
        CLASS_WEIGHT,
    ),
)
# fmt: on

MODELS = {
    family.name: family
    for family in (LINEAR, TREE, FOREST, BOOSTING, MLP, KNN, NAIVE_BAYES, KERNEL)
}
