// Stage 1 on four GPUs. Import any other config in its place to train that one.
// Each worker takes batches of `batch_size`, so an epoch has a quarter as many steps.
(import 'vae.jsonnet') {
  distributed: { cuda_devices: [0, 1, 2, 3] },  // [-1, -1] gives two CPU workers.
}
