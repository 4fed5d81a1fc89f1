// VHRED with a latent code for the conversation, and utterance drop in place of word dropout.
(import 'vhred.jsonnet') {
  model+: {
    type: 'vhcr',
    conversation_dim: $.dim(100),
    utterance_drop: 0.25,
    decoder+: { word_dropout: 0 },
  },
}
