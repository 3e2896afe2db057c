"""Something to beat: what each area scores, the judges that watch, and the bests that are kept."""
