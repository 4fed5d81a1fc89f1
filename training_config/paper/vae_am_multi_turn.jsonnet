// VAE-AM with a BiLSTM over the codes of earlier turns.
local corpus = import '../corpus.libsonnet';

(import 'vae_am.jsonnet') {
  // The paper takes all earlier turns of DailyDialog, and up to nine of Switchboard.
  reader+:: { max_turns: if corpus.name == 'switchboard' then 9 else 35 },
  model+: { context_encoder: { hidden_dim: corpus.sized(64, 64, 256, 512) } },
  trainer+: { num_epochs: if corpus.name == 'switchboard' then 4 else super.num_epochs },
}
