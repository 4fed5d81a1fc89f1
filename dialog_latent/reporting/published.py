"""Tables 1 and 2 of Khan, Sahu, Balasubramanian, Mou and Vechtomova (2020), as printed."""

KEYS = (
    *("paper_bleu_avg", "paper_bleu_max", "paper_bleu_hm"),
    *("intra_1", "intra_2", "inter_1", "inter_2", "asl", "ttr", "ppl"),
)

NOTE = (
    "Published rows are from Table {table} of Khan et al. (2020), were not measured here and are "
    "never ranked. Their PPL uses another language model. Starred rows are that paper's copies "
    "from Gu et al. (2019){duplicates}."
)

_TABLES = {
    "dailydialog": """
        Seq2Seq               0.143 0.217 0.172 0.99  0.99  0.46  0.49  4.63  0.019 18.45
        WED-S                 0.215 0.357 0.268 0.94  0.99  0.48  0.74  10.42 0.034 33.91
        DialogWAE             0.296 0.356 0.323 0.85  0.97  0.42  0.74  19.34 0.005 20
        VAE-M                 0.191 0.293 0.231 0.98  0.99  0.5   0.79  9.36  0.029 19.7
        VAE-A                 0.295 0.359 0.323 0.93  0.99  0.46  0.76  13.64 0.035 21.38
        VAE-AM                0.306 0.367 0.334 0.91  0.99  0.46  0.82  16.90 0.034 17.01
        HRED*, multi-turn     0.232 0.232 0.232 0.94  0.97  0.09  0.10  10.1  -     -
        CVAE*, multi-turn     0.222 0.265 0.242 0.94  0.97  0.18  0.22  10.0  -     -
        CVAE-CO*, multi-turn  0.244 0.259 0.251 0.82  0.91  0.11  0.13  11.2  -     -
        VHCR*, multi-turn     0.266 0.289 0.277 0.85  0.97  0.42  0.74  16.9  -     -
        DialogWAE, multi-turn 0.279 0.365 0.316 0.79  0.92  0.35  0.68  19.84 0.007 161.86
        VAE-AM, multi-turn    0.314 0.371 0.340 0.847 0.98  0.41  0.73  15.3  0.036 119.39
    """,
    "switchboard": """
        Seq2Seq               0.088 0.176 0.118 0.989 0.956 0.816 0.927 2.66  0.026 23.62
        WED-S                 0.193 0.395 0.259 0.941 0.989 0.404 0.525 10.41 0.032 35.63
        DialogWAE             0.235 0.375 0.289 0.739 0.712 0.354 0.571 10.32 0.017 25.36
        VAE-M                 0.231 0.3   0.261 0.954 0.998 0.322 0.479 8.84  0.045 24.58
        VAE-A                 0.229 0.376 0.285 0.725 0.751 0.218 0.354 11.73 0.053 27.55
        VAE-AM                0.259 0.364 0.303 0.989 0.999 0.436 0.569 7.08  0.062 21.87
        HRED*, multi-turn     0.262 0.262 0.262 0.813 0.452 0.081 0.045 12.1  -     -
        CVAE*, multi-turn     0.258 0.295 0.275 0.803 0.415 0.112 0.102 12.4  -     -
        CVAE-CO*, multi-turn  0.269 0.299 0.283 0.863 0.581 0.111 0.110 10.3  -     -
        VHCR*, multi-turn     0.234 0.276 0.254 0.877 0.536 0.130 0.131 9.29  -     -
        DialogWAE, multi-turn 0.267 0.394 0.318 0.779 0.844 0.325 0.513 14.7  0.019 183.82
        VAE-AM, multi-turn    0.271 0.372 0.313 0.954 0.966 0.412 0.559 8.72  0.065 136.81
    """,
}
CORPORA = tuple(_TABLES)
TEST_SETS = {"dailydialog": ("paper", "535d9cad44"), "switchboard": ("wordpunct", "6bd2e64226")}
"""The paper's cleaning of each corpus, and a signature's `data` for its test pairs under it."""


def rows(corpus: str) -> dict[str, dict[str, str]]:
    lines = (
        line.strip().rsplit(maxsplit=len(KEYS)) for line in _TABLES[corpus].strip().split("\n")
    )
    return {
        name: {key: cell for key, cell in zip(KEYS, cells, strict=True) if cell != "-"}
        for name, *cells in lines
    }


def note(corpus: str) -> str:
    duplicates = ", whose test set overlaps its training set" if corpus == "dailydialog" else ""
    return NOTE.format(table=CORPORA.index(corpus) + 1, duplicates=duplicates)
