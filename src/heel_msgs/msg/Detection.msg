Box box
float64 score
float32[] embedding  # Empty if none was asked for.
bool unlike  # Their colours are too far from the request's `like` to be worth an embedding.
