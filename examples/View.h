// A sunlit perspective view of the ground, drawn by casting rays.
#pragma once

#include "Picture.h"

/// The paint layers that the view has colours for.
enum ELayer : uint8_t { Grass, Asphalt, Paving, Gravel };

/// Each triangle is shaded flat, so that any fault in the surface shows.
FPicture ViewOf(const FGroundQuery& Ground, FWorldXYZ Eye, FWorldXYZ Target, int Width, int Height);
