"""scikit-learn's estimator protocol, without importing scikit-learn until it asks."""

import functools
import inspect
from typing import Any, Self


@functools.cache
def _defaults(constructor: Any) -> dict[str, Any]:
    parameters = list(inspect.signature(constructor).parameters.values())[1:]
    return {p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


class Estimator:
    """Parameters, tags and metadata routing. A constructor stores each parameter under its own name."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters by name; with ``deep``, also those of a kernel object."""
        parameters = {name: getattr(self, name) for name in _defaults(type(self).__init__)}
        for name, value in list(parameters.items()) if deep else ():
            if hasattr(value, "get_params") and not isinstance(value, type):
                parameters.update({f"{name}__{key}": inner for key, inner in value.get_params().items()})
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters for the next fit, and return the estimator."""
        known = _defaults(type(self).__init__)
        for name in parameters:
            if name.partition("__")[0] not in known:
                raise ValueError(
                    f"Invalid parameter {name!r} for {self!r}. Valid parameters are: {list(known)}."
                )
        for name in sorted(parameters):
            outer, _, inner = name.partition("__")
            if inner:
                getattr(self, outer).set_params(**{inner: parameters[name]})
            else:
                setattr(self, name, parameters[name])
        return self

    def __repr__(self) -> str:
        defaults = _defaults(type(self).__init__)
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
            input_tags=InputTags(sparse=True, pairwise=getattr(self, "kernel", None) == "precomputed"),
        )

    def get_metadata_routing(self) -> Any:
        """Return what each method asks of scikit-learn's metadata routing."""
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        if "_metadata_request" in vars(self):
            return get_routing_for_object(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "partial_fit", "score"):
            for name in _defaults(getattr(type(self), method)) if hasattr(self, method) else ():
                if name not in ("X", "y"):
                    getattr(request, method).add_request(param=name, alias=None)
        return request

    def _request(self, method: str, aliases: dict[str, bool | str | None]) -> Self:
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                "Metadata routing is off. Call sklearn.set_config(enable_metadata_routing=True)."
            )
        request = self.get_metadata_routing()
        of_method = getattr(request, method)
        for name, alias in aliases.items():
            if name not in of_method.requests:
                raise TypeError(f"{type(self).__name__}.{method} takes no {name!r}.")
            of_method.add_request(param=name, alias=alias)
        self._metadata_request: Any = request
        return self

    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata, such as ``sample_weight=True``, meta-estimators pass to ``fit``."""
        return self._request("fit", aliases)

    def set_partial_fit_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata meta-estimators pass to ``partial_fit``, where there is one."""
        return self._request("partial_fit", aliases)

    def set_score_request(self, **aliases: bool | str | None) -> Self:
        """Say which metadata meta-estimators pass to ``score``."""
        return self._request("score", aliases)
