#include "object/object.h"
