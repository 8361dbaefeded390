#include "shared.h"

View peer_view() { return view(); }
