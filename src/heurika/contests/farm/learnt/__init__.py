"""The learnt player: what its network sees, how it is taught from replays, and its weights."""
