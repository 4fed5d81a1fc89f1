// The hierarchical encoder-decoder.
(import 'hierarchical.libsonnet') { model+: { type: 'hred' } }
