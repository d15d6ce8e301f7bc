# Look in a region of the frame with this stamp.
builtin_interfaces/Time stamp
Box region
uint32 side  # Shrink the region to at most this many pixels on its longer side.
uint32 embed  # How many detections get an embedding, nearest to the focus first.
Box[<=1] focus
Box[] known  # Bystanders who need no new embedding.
bool embed_focus  # Embed the focus itself too, as a last detection with a score of 0.
float32[] like  # The target's mean embedding, or empty. Those in other colours are not embedded.
uint32 coarse_side  # Look at this size too, unless it is 0.
