import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
import sklearn.svm
from estimators import each_model, whole_numbers
from hanbetsu import SVC, SVCCV, load, out_of_fold
from hanbetsu import LinearDiscriminantAnalysis as LDA
from hanbetsu import QuadraticDiscriminantAnalysis as QDA
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_selection import RFE
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks, estimator_html_repr

pytestmark = pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")


def failed_checks(model):
    results = estimator_checks.check_estimator(model, on_fail=None)
    assert len(results) > 50
    return {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [LDA(), QDA(), SVC(), SVCCV(), SVC(kernel="linear")], ids=repr)
def test_check_estimator(model):
    assert failed_checks(model) == {}


@pytest.mark.filterwarnings("ignore")
def test_check_estimator_with_probabilities_fails_only_as_documented():
    assert failed_checks(SVC(probability=True)).keys() <= {
        # predict follows the calibrated probabilities, which class_weight does not move.
        "check_class_weight_classifiers",
    }


@each_model
def test_feature_name_checks(make):
    estimator_checks.check_dataframe_column_names_consistency(type(make()).__name__, make())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "check",
    [
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
    ],
)
def test_transformer_checks(check):
    getattr(estimator_checks, check)("LinearDiscriminantAnalysis", LDA())


@pytest.mark.parametrize(("container", "frame_type"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
def test_a_pipeline_sets_the_output(container, frame_type):
    X, y = whole_numbers()
    pipeline = clone(make_pipeline(StandardScaler(), LDA()).set_output(transform=container))
    variates = pipeline.fit_transform(X, y)
    assert isinstance(variates, frame_type)
    assert list(variates.columns) == ["lineardiscriminantanalysis0", "lineardiscriminantanalysis1"]


def test_a_search_in_two_processes_finds_what_one_does():
    X, y = whole_numbers()
    pipeline = make_pipeline(StandardScaler(), LDA(), SVC())
    grid = {"svc__C": [0.01, 1], "lineardiscriminantanalysis__n_components": [1, 2]}
    one, two = (GridSearchCV(pipeline, grid, n_jobs=jobs, error_score="raise").fit(X, y) for jobs in (1, 2))
    assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert two.best_score_ > 0.8
    assert "SVC" in estimator_html_repr(two)


@each_model
@pytest.mark.parametrize(
    "wrap",
    [
        CalibratedClassifierCV,
        TunedThresholdClassifierCV,
        OneVsRestClassifier,
        lambda model: BaggingClassifier(model, 3, random_state=0),
        lambda model: VotingClassifier([("ours", model), ("lda", LDA())], voting="soft"),
        lambda model: StackingClassifier([("ours", model)], LDA()),
    ],
)
def test_meta_estimators(make, wrap):
    X, y = whole_numbers(classes=2)
    labels = np.array(["no", "yes"])[y]
    assert np.mean(wrap(make()).fit(X, labels).predict(X) == labels) > 0.85


@pytest.mark.parametrize("model", [LDA(), SVC(kernel="linear")], ids=repr)
def test_feature_elimination_reads_the_coefficients(model):
    X, y = whole_numbers(300, classes=2, features=5)
    assert RFE(model, n_features_to_select=2).fit(X, y).support_.tolist() == [True, True, False, False, False]


def test_a_precomputed_kernel_is_cut_on_both_axes():
    X, y = whole_numbers()
    X = (X - 40) / 8
    assert_allclose(
        cross_val_score(SVC(kernel="precomputed"), X @ X.T, y), cross_val_score(SVC(kernel="linear"), X, y)
    )


@each_model
def test_weights_are_routed_where_they_are_asked_for(make):
    X, y = whole_numbers()
    weights = 1.0 + np.arange(90) % 4
    train, test = np.arange(60), np.arange(60, 90)
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        make().set_fit_request(sample_weight=True)
    with sklearn.config_context(enable_metadata_routing=True):
        with pytest.raises(UnsetMetadataPassedError):
            cross_validate(make(), X, y, params={"sample_weight": weights})
        model = make().set_fit_request(sample_weight="fit_weight").set_score_request(sample_weight=True)
        routed = {"fit_weight": weights, "sample_weight": weights[::-1]}
        result = cross_validate(model, X, y, cv=[(train, test)], params=routed, return_estimator=True)
    direct = make().fit(X[train], y[train], weights[train])
    assert_array_equal(result["estimator"][0].decision_function(X), direct.decision_function(X))
    assert result["test_score"][0] == direct.score(X[test], y[test], weights[::-1][test])


@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 3}])
def test_an_svm_has_scikit_learns_fitted_attributes(class_weight):
    X, y = whole_numbers()
    X, y = X[y + np.arange(90) > 30][:50], y[y + np.arange(90) > 30][:50]
    fitted, theirs = (cls(class_weight=class_weight).fit(X, y) for cls in (SVC, sklearn.svm.SVC))
    for ours in (fitted, load(fitted.to_bytes())):
        assert_allclose(ours.class_weight_, theirs.class_weight_)
        assert (ours.shape_fit_, ours.fit_status_) == (theirs.shape_fit_, theirs.fit_status_)


@pytest.mark.filterwarnings("error")
def test_class_weights_that_cannot_move_predictions_are_pointed_out():
    X, y = whole_numbers(classes=2)
    with pytest.warns(UserWarning, match='priors="equal"'):
        SVC(probability=True, class_weight="balanced").fit(X, y)
    SVC(probability=True, class_weight="balanced", priors="equal").fit(X, y)


def test_a_search_takes_a_kernel_function():
    X, y = whole_numbers()
    X = (X - 40) / 8
    by_function = SVCCV(Cs=[0.1, 1], kernel=lambda A, B: A @ B.T).fit(X, y)
    assert_array_equal(
        by_function.cv_scores_, SVCCV(Cs=[0.1, 1], kernel="precomputed").fit(X @ X.T, y).cv_scores_
    )


def patients():
    """Six near copies of each of 30 patients, whose labels are noise. Ten patients are positive."""
    rng, patient = np.random.default_rng(0), np.arange(180) % 30
    X = rng.normal(size=(30, 8))[patient] + rng.normal(size=(180, 8)) / 100
    return X, patient < 10, np.array([f"patient {number}" for number in patient])


@pytest.mark.parametrize("cv", [5, "loo", GroupKFold(3)], ids=str)
def test_groups_are_held_out_whole(cv):
    X, y, groups = patients()
    search = SVCCV(Cs=[100], gammas=[0.3], cv=5)
    assert search.fit(X, y).cv_scores_.mean() == 1
    assert search.set_params(cv=cv).fit(X, y, groups=groups).cv_scores_.mean() < 0.8
    assert np.mean(out_of_fold(search, X, y, cv=cv, groups=groups).predictions == y) < 0.8


@pytest.mark.parametrize("random_state", [None, 1])
def test_folds_of_groups_are_stratified(random_state):
    X, y, groups = patients()
    # With a tiny C every row is called negative, so the accuracy is the fold's share of negatives.
    search = SVCCV(Cs=[1e-6], gammas=[1], random_state=random_state).fit(X, y, groups=groups)
    assert_allclose(search.cv_scores_, 2 / 3)


def test_groups_agree_with_scikit_learn_and_must_not_be_split():
    X, y, groups = patients()
    model = LDA(priors="equal")
    expected = cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut(), method="predict_proba")
    assert_allclose(out_of_fold(model, X, y, cv="loo", groups=groups).probabilities, expected)
    for options, cause in [({"cv": KFold(3)}, "fits on groups"), ({"cv": 31}, "30 groups")]:
        with pytest.raises(ValueError, match=cause):
            out_of_fold(model, X, y, groups=groups, **options)
    with pytest.raises(ValueError, match="179 values for 180 rows"):
        SVCCV().fit(X, y, groups=groups[1:])


def test_parameters_are_shown_and_checked():
    assert repr(SVC(C=10, kernel="rbf", degree=2)) == "SVC(C=10, degree=2)"
    model = LDA()
    with pytest.raises(ValueError, match="Invalid parameter 'solver'"):
        model.set_params(ddof=1, solver="svd")
    assert model.ddof == 0
