"""Turns off each part of the recommended model in turn, and scores it on validation contexts.

    python benchmarks/ablation.py runs/dailydialog/cgan DATA

These are the parts that act when replying, so nothing is trained again. `relevance` is also
measured under a second, unrelated sentence encoder.
"""

import argparse

from dialog_latent.commands.quiet import silence_libraries
from dialog_latent.installation import load_plugin
from dialog_latent.scoring.scorer import DEFAULT_PRETRAINED_LM, Scorer

SECOND_ENCODER = "sentence-transformers/all-mpnet-base-v2"
ABLATIONS = {
    "the whole model": {},
    "shuffled history": {"validation_dataset_reader.shuffle_history": True},
    "no history": {"validation_dataset_reader.max_turns": 1},
    "no keyword steering": {"model.keyword_guidance": 0},
    "no generator: codes from the prior": {"model.code_guidance": 0},
    "no ranking": {"model.ranker.candidates": 1},
}
KEYS = ["relevance", "inter_2", "intra_1", "asl", "echo", "lm_ppl_ratio"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("archive")
    parser.add_argument("data")
    parser.add_argument("--contexts", type=int, default=400)
    args = parser.parse_args()
    silence_libraries()
    load_plugin()
    from dialog_latent.models.archive import open_archive

    print("| | " + " | ".join(KEYS) + " | second encoder |\n| --- |" + " ---: |" * (len(KEYS) + 1))
    for name, overrides in ABLATIONS.items():
        archive = open_archive(args.archive, overrides=overrides)
        model = archive.model.eval()
        instances = list(archive.validation_dataset_reader.read(f"{args.data}#validation"))
        examples = [each["examples"] for each in instances[:: len(instances) // args.contexts]]
        examples = examples[: args.contexts]
        for example in examples:
            example.index(model.vocab)
        replies = model.reply(examples, model.options)
        exchanges = [e.with_responses(r) for e, r in zip(examples, replies, strict=True)]
        scores = Scorer(names=KEYS, pretrained_lm=DEFAULT_PRETRAINED_LM).score(exchanges).values
        firsts = [each._replace(responses=each.responses[:2]) for each in exchanges]
        second = Scorer(names=["relevance"], encoder=SECOND_ENCODER).score(firsts).values
        cells = [f"{value:.3f}" for value in (*map(scores.get, KEYS), second["relevance"])]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
