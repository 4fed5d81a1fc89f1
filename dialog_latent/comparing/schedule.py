"""Every run of a comparison, checked before the first is trained."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from dialog_latent.comparing.systems import Recipe
from dialog_latent.errors import UserError
from dialog_latent.files import read_json, write_json
from dialog_latent.fitting.data import Data
from dialog_latent.fitting.options import FitOptions
from dialog_latent.fitting.run import carry_out, make_plan

if TYPE_CHECKING:
    from dialog_latent.fitting.plan import Plan

MINUTES = {"tiny": 1, "small": 3, "medium": 10, "large": 20}
"""Each run's training time, for each size of model, unless it is given."""
_TERMS = "compare.json"


class Job(NamedTuple):
    recipe: Recipe
    seed: int
    plan: "Plan"

    @property
    def name(self) -> str:
        return f"{self.recipe.name}, seed {self.seed}"


class Schedule:
    """`options` are what all runs share. Their folder gets one inside it for each run."""

    def __init__(
        self, options: FitOptions, data: Data, recipes: Sequence[Recipe], seeds: int
    ) -> None:
        self.folder, self.data = options.folder, data
        size = data.variables["DIALOG_SIZE"]
        self.minutes = options.minutes or MINUTES[size]
        self._terms = {"data": data.digests(), "size": size, "minutes": self.minutes}
        self._check_folder()
        # The base reaches the configs that read it through `data`. The others would refuse it.
        self._options = replace(options, minutes=self.minutes, base=None)
        self.test_contexts = options.test_contexts or self._smallest_sample(recipes)
        self._options = replace(self._options, test_contexts=self.test_contexts)
        # Seed by seed, so that a system that fails does so early.
        self.jobs = [self._job(each, seed) for seed in range(1, seeds + 1) for each in recipes]
        if options.base:
            self._check_base(str(options.base))

    def train(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_json(self.folder / _TERMS, self._terms)
        for number, job in enumerate(self.jobs, 1):
            print(f"\nRun {number} of {len(self.jobs)}: {job.name}", flush=True)
            try:
                carry_out(job.plan, metric_names=["asl"])  # All runs are scored together, later.
            except UserError as error:
                raise UserError(f"{job.name}: {error}") from error

    def _job(self, recipe: Recipe, seed: int) -> Job:
        folder = self.folder / "runs" / recipe.folder_name / f"seed_{seed}"
        options = replace(
            self._options, serialization_dir=folder, configs=recipe.configs, seed=seed
        )
        plan = make_plan(options, self.data)
        from dialog_latent.models.stage_one.vae import Vae
        from dialog_latent.training.configs import is_stage_two, model_class

        first, last = plan.stages[0].config, plan.stages[-1].config
        if is_stage_two(first) or issubclass(model_class(last), Vae):
            raise UserError(f"{recipe.name} is one stage of two: join both with +, as in vae+cgan")
        return Job(recipe, seed, plan)

    def _smallest_sample(self, recipes: Sequence[Recipe]) -> int | None:
        """The config of a model that is slow to reply asks for a sample of the test pairs."""
        trainers = [self._job(recipe, 1).plan.stages[-1].config["trainer"] for recipe in recipes]
        return min(filter(None, (each.get("test_contexts") for each in trainers)), default=None)

    def _check_folder(self) -> None:
        if (self.folder / _TERMS).exists():
            earlier = read_json(self.folder / _TERMS)
            if changed := [key for key, value in self._terms.items() if earlier.get(key) != value]:
                raise UserError(
                    f"{self.folder} holds a comparison with other {' and '.join(changed)}: "
                    "choose a new folder with -s"
                )
        elif self.folder.exists() and any(self.folder.iterdir()):
            raise UserError(f"{self.folder} holds other files: choose a new folder with -s")

    def _check_base(self, base: str) -> None:
        from transformers import AutoConfig

        from dialog_latent.training.configs import flattened

        given = self.data.variables["DIALOG_BASE"]
        try:
            AutoConfig.from_pretrained(given, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise UserError(f"--base {base}: {str(error).splitlines()[0]}") from error
        if not any(given in flattened(job.plan.stages[0].config).values() for job in self.jobs):
            raise UserError("none of the systems is pretrained, so --base would be ignored")
