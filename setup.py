import runpy
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent

# AllenNLP's own pins allow no recent GPU or model. It runs unchanged on these libraries, and is
# installed with `pip install --no-deps allennlp==2.10.1`.
FOR_ALLENNLP = [
    "torch>=2.7",
    "torchvision",
    "transformers>=4.49,<4.50",
    "huggingface-hub<1",
    "spacy>=3.8,<4",
    "fairscale==0.4.6",
    "base58",
    "cached-path",
    "dill",
    "h5py",
    "lmdb",
    "more-itertools",
    "pytest",
    "sentencepiece",
    "tensorboardX",
    "termcolor",
]

setup(
    name="dialog_latent",
    version=runpy.run_path(str(HERE / "dialog_latent" / "version.py"))["__version__"],
    description="Diverse, relevant dialog replies from a sentence VAE and a latent GAN",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10",
    packages=[*find_packages(include=["dialog_latent*"]), "dialog_latent.training_config"],
    package_dir={"dialog_latent.training_config": "training_config"},
    package_data={
        "": ["*.html", "*.css", "*.js", "*.j2", "*.json", "sample/*", "static/*", "templates/*"],
        "dialog_latent.training_config": ["*.*sonnet", "*/*.*sonnet"],
    },
    install_requires=[
        *FOR_ALLENNLP,
        "filelock",
        "jinja2",
        "jsonnet",
        "matplotlib",
        "nltk",
        "numpy",
        "openpyxl",
        "overrides",
        "pooch",
        "py3langid>=0.4",
        "python-dateutil",
        "rapidfuzz",
        "regex",
        "requests",
        "sacrebleu",
        "scikit-learn",
        "scipy",
        "tokenizers",
        "tqdm",
    ],
    extras_require={
        "parquet": ["pyarrow"],
        "serve": ["fastapi", "uvicorn"],
        "dev": [
            "httpx",
            "hypothesis",
            "markdown-it-py",
            "mypy",
            "pytest",
            "pytest-xdist",
            "rouge-score",
            "ruff",
            "setuptools>=70.1",
        ],
    },
    entry_points={"console_scripts": ["dialog-latent = dialog_latent.commands.main:main"]},
)
