"""Times a `pretrained/cgan` model beside other ways to run its base model, and prints the ratios.

    python benchmarks/pretrained_speed.py RUN DATA [--base NAME] [--gguf Q8_0_FILE]

CTranslate2 is timed if it is installed, and llama.cpp if `--gguf` is given and its
`llama-batched-bench` is on the PATH.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers
from timing import timed

import dialog_latent
from dialog_latent import hardware
from dialog_latent.corpora.corpus import read_split

REPLIES, STEPS, TURNS = 10, 16, 4


def mean_seconds(function: Callable[[Any], Any], inputs: Sequence[Any]) -> float:
    function(inputs[0])
    return statistics.mean(timed(function, each)[0] for each in inputs[1:])


def generate(base: str, prompts: list[list[int]], end: int) -> float:
    """Ten samples as the plain fine-tune draws them, in bfloat16 where that is native."""
    dtype = hardware.training_dtype(torch.device("cpu"))
    network = transformers.AutoModelForCausalLM.from_pretrained(base, torch_dtype=dtype)
    options = {"do_sample": True, "top_p": 0.9, "temperature": 0.7, "max_new_tokens": 40}
    options |= {"num_return_sequences": REPLIES, "eos_token_id": end, "pad_token_id": end}
    return mean_seconds(lambda ids: network.generate(torch.tensor([ids]), **options), prompts)


def ctranslate2_steps(base: str, prompts: list[list[int]]) -> float:
    import ctranslate2

    spell = transformers.AutoTokenizer.from_pretrained(base).convert_ids_to_tokens
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(base)
        # It would pass an argument that only later versions of transformers know.
        converter.load_model = lambda model_class, name, **_: model_class.from_pretrained(name)
        converter.convert(folder, quantization="int8", force=True)
        generator = ctranslate2.Generator(folder, intra_threads=torch.get_num_threads())
    options = {"num_hypotheses": REPLIES, "sampling_topk": 32, "include_prompt_in_result": False}
    options |= {"min_length": STEPS, "max_length": STEPS}
    return mean_seconds(lambda ids: generator.generate_batch([spell(ids)], **options), prompts)


def llama_cpp_steps(gguf: str, prompts: list[list[int]]) -> float:
    """Its own benchmark, with a shared prompt. That leaves out choosing the tokens."""
    lengths = ",".join(str(len(ids)) for ids in prompts)
    command = ["llama-batched-bench", "-m", gguf, "-t", torch.get_num_threads(), "-pps", "-kvu"]
    command += ["-npp", lengths, "-ntg", STEPS - 1, "-npl", REPLIES, "--output-format", "jsonl"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    lines = [line for line in done.stdout.splitlines() if line.startswith("{")]
    return statistics.mean(json.loads(line)["t"] for line in lines[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run")
    parser.add_argument("data", help="a corpus, whose validation dialogs give the contexts")
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--gguf")
    parser.add_argument("--contexts", type=int, default=8)
    args = parser.parse_args()

    predictor = dialog_latent.load(args.run, cuda_device=-1)
    from dialog_latent.dataset_readers.fields import Example
    from dialog_latent.decoding.search import SearchOptions

    dialogs = [d for d in read_split("custom", args.data, "validation") if len(d.turns) > TURNS]
    contexts = [[turn.text for turn in d.turns[:TURNS]] for d in dialogs[: args.contexts + 1]]
    model, own_turns = predictor._model, [number % 2 == 0 for number in range(TURNS)]
    examples = [Example(list(map(model.utterance, turns)), own_turns) for turns in contexts]
    lm, steps = model.vae.decoder, SearchOptions(STEPS, STEPS, draws=REPLIES)
    prompts = [lm.script.prompt(example).tolist() for example in examples]

    def show(peer: str, theirs: float, ours: float) -> None:
        print(f"  {peer}: {theirs:.2f} s, ours {ours:.2f} s, {theirs / ours:.2f}x", flush=True)

    print(f"Ten replies to a context of {statistics.mean(map(len, prompts[1:])):.0f} tokens")
    ours = mean_seconds(predictor.reply, contexts)
    show("transformers", generate(args.base, prompts, lm.tokenization.end), ours)
    print(f"Bare decoding: the context, then {STEPS} tokens for each of ten rows")
    ours = mean_seconds(lambda example: lm.write([example], REPLIES, steps), examples)
    if importlib.util.find_spec("ctranslate2"):
        show("CTranslate2, int8", ctranslate2_steps(args.base, prompts), ours)
    if args.gguf:
        show("llama.cpp", llama_cpp_steps(args.gguf, prompts), ours)


if __name__ == "__main__":
    main()
