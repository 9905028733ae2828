// The hand-written half of Native/Earthmoving.h. Include that header, not this one.
#pragma once

/// Places a `Trench`, a `Ramp`, a `Rut` or a `Blade` from one point to another, in metres: it sets the centre, `Angle`,
/// `Length_mm`, and a `Radius_mm` with room for the earth that moves. Set the width, depth and strength first.
inline ETerrainStatus SweepBetween(FSculptCommand& Command, FWorldXY From, FWorldXY To, const FTerrainGrid& Grid) {
    const FTerrainGridRecord Record = OrreryGridRecord(Grid);
    return orrery_sweep_between_abi2(&Command, &From, &To, &Record);
}

// Each of these rounds and saturates, and takes NaN for 0.

/// An `Angle` or a `Repose`.
inline uint16_t AngleFromDegrees(double Degrees) { return orrery_angle_from_degrees(Degrees); }

/// A `Tilt`, which may be negative.
inline int16_t TiltFromDegrees(double Degrees) { return static_cast<int16_t>(orrery_angle_from_degrees(Degrees)); }

/// An `Aspect`, from width over length.
inline uint16_t AspectFromRatio(double Ratio) { return orrery_aspect_from_ratio(Ratio); }

/// An `Opacity` or a `Hardness`, from 0 to 1.
inline uint8_t ByteFromFraction(double Fraction) { return orrery_byte_from_fraction(Fraction); }

/// A feature's slope or tilt: the millimetres that it rises in a metre.
inline int32_t SlopeFromDegrees(double Degrees) { return orrery_slope_from_degrees(Degrees); }
