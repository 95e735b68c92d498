"""scikit-learn's protocol for a classifier that also transforms its input."""

import sys
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._base import Classifier
from ._input.arrays import is_a
from ._types import Array, Data, Reals


class Transformer(Classifier):
    """A subclass has ``fit``, ``_n_features_out``, and a ``transform`` that ends with ``_as_output``."""

    if TYPE_CHECKING:

        @property
        def _n_features_out(self) -> int: ...
        def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self: ...
        def transform(self, X: Data) -> Any: ...

    def fit_transform(self, X: Data, y: Data, sample_weight: Data = None) -> Any:
        """Fit, then transform the same rows."""
        return self.fit(X, y, sample_weight).transform(X)

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """Return the names of the columns of ``transform``: the class's name in lower case, then a number."""
        count = self._n_features_out
        if input_features is not None:
            if hasattr(self, "feature_names_in_") and list(input_features) != self._feature_names:
                raise ValueError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.array([f"{type(self).__name__.lower()}{i}" for i in range(count)], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose what ``transform`` returns: ``"default"`` (an array), ``"pandas"`` or ``"polars"``."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(f'transform is {transform!r}. Use "default", "pandas" or "polars".')
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}
        return self

    def _container(self) -> str:
        if "_sklearn_output_config" in vars(self):
            return self._sklearn_output_config["transform"]
        sklearn = sys.modules.get("sklearn")
        return "default" if sklearn is None else str(sklearn.get_config()["transform_output"])

    def _as_output(self, values: Reals, X: Data) -> Any:
        container = self._container()
        if container == "pandas":
            import pandas

            index = X.index if is_a(X, "pandas.DataFrame") else None
            return pandas.DataFrame(values, index, self.get_feature_names_out(), copy=False)
        if container == "polars":
            import polars

            return polars.DataFrame(values, self.get_feature_names_out().tolist(), orient="row")
        return values
