// The hand-written half of Native/GroundFeatures.h. Include that header, not this one.
#pragma once

/// The tiles that the feature can change, batters included. Empty off the map, and for an invalid feature.
inline FFeatureFootprint FeatureFootprint(const FFeature& Feature, const FTerrainGrid& Grid) {
    const FTerrainGridRecord Record = OrreryGridRecord(Grid);
    FFeatureFootprint Footprint;
    orrery_feature_footprint_abi2(&Feature, &Record, &Footprint);
    return Footprint;
}

/// What a `Commit` did, to undo or redo with `FTerrainWorld::Apply`. It never changes and is cheap to copy.
class FFeatureEdit {
public:
    /// What the C functions take. Null if this edit is empty.
    const OrreryFeatureEdit* Native() const { return Handle.Get(); }

    /// Calls `Make`, which wraps a C function, and takes ownership of the edit that it makes if it succeeds.
    template <typename TMake> ETerrainStatus CreateWith(TMake Make) { return Handle.Replace(Make); }

    /// Ops that make the same change through `ApplyFeatureOps` elsewhere. Returns how many there are, even if only
    /// the first `Capacity` fit. Their points last as long as this edit. The undo of a bake has none.
    size_t Ops(EFeatureEditDirection Direction, FFeatureOp* Out, size_t Capacity) const {
        return orrery_feature_edit_ops(Native(), Direction, Out, Capacity);
    }

private:
    OrreryDetail::THandle<OrreryFeatureEdit, orrery_feature_edit_release, orrery_feature_edit_retain> Handle;
};
