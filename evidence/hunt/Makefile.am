EXTRA_DIST += evidence/hunt/hunt.py
