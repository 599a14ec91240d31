"""α-Tsallis-INF: the policy, the rates of its theorems, and its worst adversary."""
