#include "shared.h"

View other_view() { return view(); }
