"""The supervised models that predict an outcome with no key: fitted on set A at first use, then cached.

Figures on set A are slightly hopeful, although each of its stays is answered by a fold that was fitted
without it. The features and settings were chosen by cross-validation on set A, the features' quantiles come
from all of it, and a fold is calibrated on answers of models that did see that fold.

The conclusion sees all the evidence, whoever was woken, and the panel adds little to it. So `sparse` and
`dense` end close together, and the routing is judged by the stages' risks.

The models learn one hospital's habits, including what is measured and how often. A reason is an association,
not a cause: a normal PaO2 can raise a risk because somebody thought it worth measuring. Reasons leave out the
trees' part. A stay whose vitals were not exported gets too low a risk, unless `leave_out` names them.
"""

import hashlib
import logging
from functools import cache
from pathlib import Path

from filelock import FileLock

from expert_router.core.case import USUAL_QUESTIONS
from expert_router.core.errors import InputError, on_os_error
from expert_router.ehr.icu.fitted.fit import Fit, read_fit, write_fit
from expert_router.ehr.icu.fitted.stay_models import StayModels as StayModels
from expert_router.ehr.icu.fitted.weights import Weights
from expert_router.ehr.icu.measurements import MODALITIES
from expert_router.ehr.icu.physionet import SETS
from expert_router.files.storage import cache_folder
from expert_router.knowledge.cache import code_fingerprint

_log = logging.getLogger(__name__)


class RiskModels:
    def __init__(self, fit: Fit, path: Path, leave_out: tuple[str, ...] = ()) -> None:
        self.path = path
        self.cross_validated = {name: auroc for name, auroc in fit.aurocs.items() if name not in leave_out}
        """AUROC on set A at 48 hours."""
        self.version = _digest(
            *(f"{name} {auroc:.4f}" for name, auroc in sorted(self.cross_validated.items()))
        )
        """By what the models do, so that a paid run can still be resumed after their code is tidied."""
        self.modality_aurocs = {name: fit.aurocs[name] for name in MODALITIES if name not in leave_out}
        self._fold_of = fit.fold_of
        self._folds = [StayModels(fit.scale, weights, leave_out) for weights in fit.folds]
        self._average = StayModels(fit.scale, Weights.mean(fit.folds), leave_out)

    def for_case(self, case_id: str | None) -> StayModels:
        """For a stay of set A, the fold that was fitted without it. For any other, the folds' average."""
        fold = self._fold_of.get(case_id or "")
        return self._average if fold is None else self._folds[fold]


_loaded: dict[Path, RiskModels] = {}


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


@cache
def _made_from() -> str:
    """The data's pins, and the code that holds the features and the settings."""
    fitted = sorted(f"fitted/{file.stem}" for file in Path(__file__).with_name("fitted").glob("*.py"))
    modules = ("measurements", "stay", "cleaning", "physionet", "hourly", "derangement", *fitted)
    return _digest(
        *(file.sha256 for file in SETS["dev"]), code_fingerprint(*(f"ehr/icu/{m}" for m in modules))
    )


def _fit_set_a(task: str, leave_out: tuple[str, ...]) -> Fit:
    from expert_router.ehr.icu.fitted.cohort import set_a
    from expert_router.ehr.icu.fitted.fitting import fit

    return fit(set_a(task, leave_out))


def _fitted(path: Path, task: str, leave_out: tuple[str, ...], refit: bool) -> Fit:
    if not refit and (fit := read_fit(path)):
        return fit
    with on_os_error(InputError, f"Cannot write {path} (EXPERT_ROUTER_CACHE names another folder for it)"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if refit or not (fit := read_fit(path)):
                without = f" without {' and '.join(leave_out)}" if leave_out else ""
                _log.warning(
                    "Fitting the %s models%s on PhysioNet 2012, set A. This takes a minute, and is cached.",
                    task,
                    without,
                )
                fit = _fit_set_a(task, leave_out)
                write_fit(fit, path)
    return fit


def risk_models(task: str, leave_out: tuple[str, ...] = (), *, refit: bool = False) -> RiskModels:
    """`leave_out` may name modalities that a stay does not have, such as notes. They change nothing."""
    if task not in USUAL_QUESTIONS:
        raise InputError(f"No models can be fitted for {task!r}, only for {' and '.join(USUAL_QUESTIONS)}.")
    leave_out = tuple(name for name in MODALITIES if name in leave_out)
    if leave_out == MODALITIES:
        raise InputError("With every modality left out, there is nothing to fit the models on.")
    path = cache_folder() / "outcomes" / f"{'-without-'.join((task, *leave_out))}-{_made_from()}.npz"
    if refit or path not in _loaded:
        _loaded[path] = RiskModels(_fitted(path, task, leave_out, refit), path, leave_out)
    return _loaded[path]
