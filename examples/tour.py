# %% [markdown]
# # A tour of dialog_latent from Python
#
# Run this as a script, or cell by cell in VS Code, PyCharm or Jupyter (with Jupytext). It writes
# into `runs/`, and trains on the bundled sample of model-written dialogs, which is far too small
# for sensible replies. Give `fit` a file of your own in place of `None`.

# %%
import json
from pathlib import Path

import numpy as np

import dialog_latent
from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.scorer import Scorer

model = dialog_latent.fit(None, "runs/tour", seed=1)

# %% [markdown]
# ## Replies
#
# A context is one turn, or the turns so far. `diversity` scales the noise behind the replies.

# %%
for diversity in (0, 1, 2):
    print(diversity, model.reply("Would you like some tea?", num_responses=3, diversity=diversity))

contexts = [["How much is this jacket?"], ["Hello.", "Hi!", "Where is the station?"]]
replies = model.reply_batch(contexts, num_responses=5)
print(replies)

# %% [markdown]
# ## Scoring candidates
#
# A score is a log-likelihood, so a longer candidate tends to score lower.

# %%
candidates = ["Yes, please.", "On Monday.", "Thank you."]
scores = model.score("Would you like some tea?", candidates)
for score, candidate in sorted(zip(scores, candidates, strict=True), reverse=True):
    print(f"{score:7.2f}  {candidate}")

# %% [markdown]
# ## The latent space
#
# Codes are NumPy rows, so arithmetic on them is plain NumPy.

# %%
sentences = ["How much is it?", "How much is this?", "See you tomorrow."]
codes = model.encode(sentences)
distances = np.linalg.norm(codes - codes[0], axis=1)
print(dict(zip(sentences, distances.round(2).tolist(), strict=True)))
print(model.decode(codes.mean(axis=0)))
print(*model.interpolate(sentences[0], sentences[2], steps=5), sep="\n")

# %% [markdown]
# ## Metrics
#
# `fit` has saved those of the test split. A `Scorer` measures any system's replies.

# %%
print(json.loads(Path("runs/tour/test_metrics.json").read_text())["signature"])

references = [["It's fifty dollars."], ["It's next to the bank."]]
exchanges = list(map(Exchange, contexts, references, replies))
measured = Scorer(names=["bleu", "diversity"]).score(exchanges).values
print(measured)

# %% [markdown]
# ## Fine-tuning
#
# `from_archive` carries on from a finished model, and adds the new dialogs' words to it.

# %%
drinks = ["matcha", "rooibos", "oolong", "chai", "espresso", "lemonade"]
sizes = ["small", "large", "hot", "cold", "sweet"]
orders = [[f"A {a} {b}, please.", f"One {b}, coming up."] for a in sizes for b in drinks]
Path("runs/cafe.txt").write_text("\n\n".join(map("\n".join, orders)))

tuned = dialog_latent.fit("runs/cafe.txt", "runs/cafe", from_archive="runs/tour", epochs=30)
print(tuned.reply("A rooibos, please.", num_responses=3))
