"""Every cut-off behind a verdict, with its reason. Papers and docs quote these same values.

A template reads each by its lower-case name, as in `cutoffs.ranks_agree`.
"""

# --- Metrics and warnings ---

# Scale-free scores, on which a cut-off means the same for any table.
USUAL_METRIC = {
    "binary": "roc_auc",
    "multiclass": "f1_macro",
    "regression": "r2",
    "ordinal": "kappa",
}
# Metrics on which lower is better.
ERROR_METRICS = ("rmse", "mse", "mae", "log_loss")
# A change of score that alters no conclusion.
NOTABLE_CHANGE = 0.03
# The same for errors, as a share of the score.
NOTABLE_RELATIVE_CHANGE = 0.10
# The findings that a team must know of before it quotes any number; summaries repeat them.
WARNINGS = (
    "no_better_than_baseline",
    "describes_answer",
    "single_feature_separates",
    "target_sum_kept",
    "forward_drop",
    "weak_fit",
    "overfit",
    "small_sample",
    "weak_minority",
    "unusual_predictions",
    "other_scale",
    "features_separate",
    "few_subjects",
    "test_rows_seen",
)

# --- The table ---

# Under this a 20% test set has fewer than 30 rows, and nested cross-validation takes its place.
SMALL_SAMPLE_ROWS = 150
# The same reasoning for subjects.
SMALL_SAMPLE_SUBJECTS = 30
# The same reasoning for the rarer of two classes.
SMALL_SAMPLE_POSITIVES = 15
# From 3:1, always naming the larger of two classes is already 75% accurate.
IMBALANCE_RATIO = 3
# From 2:1, a threshold of one half misses much of the smaller class.
THRESHOLD_RATIO = 2
# With fewer positives AUC hides the false alarms, so average precision is the default metric.
RARE_POSITIVE_SHARE = 0.10
# From this skewness, the usual mark of a long tail, a positive target is tried as a logarithm.
LOG_SKEWNESS = 1.0
# One column that removes this share of the baseline's errors leaves little for a model to do.
SEPARATING_ERROR_REDUCTION = 0.85
# The same for a numeric target.
SEPARATING_R2 = 0.95
# Several columns explain 95% in many honest tables, so together they must leave almost nothing.
JOINTLY_SEPARATING_R2 = 0.98
# A forward score this far below the random one means that the random one cannot be trusted.
FORWARD_DROP = 0.10

# --- The scores ---

# Stricter than 5%, since a false "the model works" spoils every later section.
BASELINE_LEVEL = 0.01
# Below these a model ranks or explains too little to act on. 0.7 is the usual floor for an AUC.
# A kappa up to 0.4 is what Landis and Koch call only fair.
WEAK_SCORE = {"binary": 0.7, "multiclass": 0.5, "regression": 0.3, "ordinal": 0.4}
# From here a score prints as 1.000.
PERFECT_SCORE = 0.9995
# A training score this far above the held-out one overstates the model by a whole grade.
OVERFIT_GAP = 0.10
# Half that gap is enough when the held-out RMSE is this many times the training one.
OVERFIT_ERROR_RATIO = 2
# Folds that scatter more than this cannot rank models a few points apart.
UNSTABLE_SD = 0.05
# The same for errors in the target's units, as a share of their mean.
UNSTABLE_RELATIVE_SD = 0.15
# A simpler model is preferred only if it is at most this far behind; for errors, as a share.
SIMPLER_MODEL_GAP = 0.005
# With fewer labelled rows than this, a lead of two points seldom holds on new rows.
FEW_ROWS = 500
SIMPLER_MODEL_GAP_WITH_FEW_ROWS = 0.02
# A best value at the end of its range matters only if the score was still climbing this fast.
EDGE_GAIN = 0.002
# A class of which under 60% is found is missed nearly as often as not.
WEAK_RECALL = 0.6
# Probabilities off by five points on average should not be quoted as risks.
CALIBRATION_ERROR = 0.05
# A segment is weak when its error is half as large again as the overall error.
WEAK_SEGMENT_RATIO = 1.5
# Doubling the rows from half to all must gain this much for more data to be worth advising.
LEARNING_GAIN = 0.01
# The same for errors, as a share of the error with half of the rows.
LEARNING_RELATIVE_GAIN = 0.03

# --- The explanations ---

# Above this, shuffling one of two features hardly hurts, because the other stands in.
CORRELATED = 0.8
# Features whose rank correlations average this much are shuffled together: a survey's items do.
GROUPED = 0.5
# A feature that explains this share alone is worth a sentence, if the model does not rely on it.
NOTABLE_ALONE = 0.05
# A rank correlation from which two rankings tell the same story.
RANKS_AGREE = 0.6
# From here a rank correlation prints as 1.00.
PERFECT_AGREEMENT = 0.995
# The noise level, as a share of each column's SD, on which robustness is judged.
JUDGED_NOISE = 0.10
# A dependence curve is flat under 2 points of probability.
FLAT_PROBABILITY = 0.02
# The same for a numeric target, as a share of its SD.
FLAT_SD = 0.05
# A reversal under this share of the curve's range is a wiggle, not a turn.
TURN_SHARE = 0.25
# A curve levels off where it has made this share of its change within half of its range.
LEVELLED_SHARE = 0.8
# Two features interact when their separate effects leave this share of the surface unexplained.
INTERACTION_SHARE = 0.05
