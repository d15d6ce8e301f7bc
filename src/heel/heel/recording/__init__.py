"""What a run leaves behind: bags, video, `track.csv` and the page of its report."""
