"""The paper's model in plain PyTorch, as one would first write it. `speed.py` times it.

nn.LSTM in float32, length-sorted batches of 128, a full softmax, Adam, encoding anew at every GAN
step, and 30 decoding steps for the whole batch. It deliberately shares no model code.
"""

from collections.abc import Sequence

import torch
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, softplus
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

PAD, UNKNOWN, START, END = range(4)
BATCH, LATENT, HIDDEN, EMBEDDING, STEPS = 128, 128, 512, 300, 30
Sentence = list[int]


def pad(sentences: Sequence[Sentence]) -> Tensor:
    return pad_sequence([torch.tensor([START, *each, END]) for each in sentences], batch_first=True)


class Vae(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, EMBEDDING)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.encoder = nn.LSTM(EMBEDDING, HIDDEN, batch_first=True, bidirectional=True)
        self.posterior = nn.Linear(2 * HIDDEN, 2 * LATENT)
        self.first_hidden = nn.Linear(LATENT, HIDDEN)
        self.decoder = nn.LSTM(EMBEDDING + LATENT, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN, words)

    def encode(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        lengths = (tokens != PAD).sum(1) - 1
        inputs = self.embedding(tokens[:, 1:])
        packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
        _, (hidden, _) = self.encoder(packed)
        return self.posterior(torch.cat(tuple(hidden), 1)).chunk(2, 1)

    def decode(self, codes: Tensor, tokens: Tensor, state: tuple | None) -> tuple[Tensor, tuple]:
        if state is None:
            hidden = self.first_hidden(codes).tanh()[None]
            state = hidden, torch.zeros_like(hidden)
        joined = torch.cat(
            [self.embedding(tokens), codes[:, None].expand(-1, tokens.size(1), -1)], 2
        )
        outputs, state = self.decoder(joined, state)
        return self.output(outputs), state

    def forward(self, tokens: Tensor, kl_weight: float) -> Tensor:
        mean, log_variance = self.encode(tokens)
        inputs = tokens[:, :-1]
        if self.training:
            inputs = inputs.masked_fill((torch.rand(inputs.shape) < 0.5) & (inputs > END), UNKNOWN)
        logits, _ = self.decode(sample(mean, log_variance), inputs, None)
        targets = tokens[:, 1:].flatten()
        nll = cross_entropy(logits.flatten(0, 1), targets, ignore_index=PAD, reduction="sum")
        kl = 0.5 * (mean**2 + log_variance.exp() - 1 - log_variance).sum()
        return (nll + kl_weight * kl) / len(tokens)


def sample(mean: Tensor, log_variance: Tensor) -> Tensor:
    return mean + (log_variance / 2).exp() * torch.randn_like(mean)


def perceptron(inputs: int, outputs: int) -> nn.Module:
    layers = nn.Linear(inputs, 256), nn.BatchNorm1d(256), nn.LeakyReLU(0.2), nn.Linear(256, outputs)
    return nn.Sequential(*layers)


def train_vae(vae: Vae, batches: Sequence[Sequence[Sentence]]) -> None:
    optimizer = torch.optim.Adam(vae.train().parameters(), 1e-3)
    for step, batch in enumerate(batches, 1):
        optimizer.zero_grad()
        vae(pad(batch), 0.15 * float(torch.tensor(12 * step / 4500 - 6).sigmoid())).backward()
        nn.utils.clip_grad_norm_(vae.parameters(), 5)
        optimizer.step()


@torch.no_grad()
def validate_vae(vae: Vae, batches: Sequence[Sequence[Sentence]]) -> float:
    total = sum(float(vae.eval()(pad(batch), 0.15)) * len(batch) for batch in batches)
    return total / sum(map(len, batches))


def train_gan(vae: Vae, batches: Sequence[Sequence[tuple[Sentence, Sentence]]]) -> None:
    generator, discriminator = perceptron(LATENT, LATENT), perceptron(2 * LATENT, 1)
    optimizers = [torch.optim.Adam(each.parameters(), 1e-3) for each in (discriminator, generator)]
    for batch in batches:
        with torch.no_grad():
            query, reply = (vae.encode(pad(side)) for side in zip(*batch, strict=True))
        condition = sample(*query)
        predicted = generator(condition)
        optimizers[0].zero_grad()
        real = discriminator(torch.cat([sample(*reply), condition], 1))
        fake = discriminator(torch.cat([predicted.detach(), condition], 1))
        (softplus(-real).mean() + softplus(fake).mean()).backward()
        optimizers[0].step()
        optimizers[1].zero_grad()
        fake = discriminator(torch.cat([predicted, condition], 1))
        (softplus(-fake).mean() + 2 * mse_loss(predicted, reply[0])).backward()
        optimizers[1].step()


@torch.no_grad()
def reply(vae: Vae, generator: nn.Module, queries: Sequence[Sentence]) -> list[Sentence]:
    """Ten replies to each query."""
    posterior = (each.repeat_interleave(10, 0) for each in vae.encode(pad(queries)))
    codes = generator(sample(*posterior))
    tokens, state, steps = torch.full((len(codes), 1), START), None, []
    for _ in range(STEPS):
        logits, state = vae.decode(codes, tokens, state)
        tokens = logits.argmax(2)
        steps.append(tokens)
    rows = torch.cat(steps, 1).tolist()
    return [row[: row.index(END)] if END in row else row for row in rows]


def score(references: list[list[str]], replies: list[list[list[str]]]) -> dict[str, float]:
    """Paper BLEU and diversity. The BLEU is the paper's only with NLTK up to 3.4.5."""
    smoothing = SmoothingFunction().method7
    averages, maxima, intra, inter = [], [], {1: [], 2: []}, {1: [], 2: []}
    for reference, own in zip(references, replies, strict=True):
        scores = [
            sentence_bleu([reference], each, [1 / 3] * 3, smoothing) if len(each) > 1 else 0
            for each in own
        ]
        averages.append(sum(scores) / len(scores))
        maxima.append(max(scores))
        for n in (1, 2):
            grams = [list(zip(*(each[i:] for i in range(n)), strict=False)) for each in own]
            intra[n] += [len(set(each)) / len(each) for each in grams if each]
            if pooled := [gram for each in grams for gram in each]:
                inter[n].append(len(set(pooled)) / len(pooled))
    columns = {"paper_bleu_avg": averages, "paper_bleu_max": maxima}
    columns |= {f"intra_{n}": intra[n] for n in intra} | {f"inter_{n}": inter[n] for n in inter}
    return {name: sum(values) / len(values) for name, values in columns.items()}
