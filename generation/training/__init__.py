"""Fine-tuning a Wan LoRA on a dataset's truths. `settings` needs no torch, so a job can be queued without it."""
