"""What every layer uses: errors, files, verdicts and samplers."""
