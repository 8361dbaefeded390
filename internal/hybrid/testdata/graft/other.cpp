// This copy comes first in the link, and must still lose.
inline int inlined() { return 1; }
int from_other() { return inlined(); }
