// The hand-written half of Native/SculptCommand.h. Include that header, not this one.
#pragma once

ORRERY_FLAG_OPERATORS(EBrushMaskFlags)

#ifndef ORRERY_HOST_TYPES
/// The masks that commands may name. Any thread may read it or add to it. A copy is independent of the original.
class FBrushMaskRegistry {
public:
    FBrushMaskRegistry() = default;
    FBrushMaskRegistry(const FBrushMaskRegistry& Other) { orrery_masks_assign(&Slot, &Other.Slot); }
    FBrushMaskRegistry& operator=(const FBrushMaskRegistry& Other) {
        if (this != &Other) {
            orrery_masks_assign(&Slot, &Other.Slot);
        }
        return *this;
    }
    ~FBrushMaskRegistry() { Adopt(nullptr); }

    /// Adds a mask of row-major samples, at most `kMaxMaskSide` a side. Returns its id, which depends on its content
    /// alone, or 0 if it is refused.
    uint64_t Register(const uint16_t* Samples, uint32_t Width, uint32_t Height) {
        return orrery_masks_register(&Slot, Samples, Width, Height);
    }

    bool Contains(uint64_t Mask) const { return orrery_masks_contains(&Slot, Mask); }

private:
    friend class FTerrainWorld;

    void Adopt(const OrreryMaskRegistry* Owned) {
        if (Slot != nullptr) {
            orrery_masks_release(Slot);
        }
        Slot = Owned;
    }

    mutable const OrreryMaskRegistry* Slot = nullptr;
};

/// How the check asks a registry for a mask.
inline bool OrreryHasMask(const FBrushMaskRegistry& Masks, uint64_t Mask) { return Masks.Contains(Mask); }
#endif

/// The first rule that the command breaks, or `None`. It has no side effects and allocates nothing.
/// Without a grid, stamps are not limited by their tile count. Without a registry, every mask is unknown.
inline ESculptRefusal CheckSculptCommand(const FSculptCommand& Command, const FSculptLimits& Limits,
                                         const FTerrainGrid* Grid = nullptr,
                                         const FBrushMaskRegistry* Masks = nullptr) {
    const auto HasMask = [](const void* Registry, uint64_t Mask) -> bool {
        return OrreryHasMask(*static_cast<const FBrushMaskRegistry*>(Registry), Mask);
    };
    if (Grid == nullptr) {
        return orrery_command_check_abi2(&Command, &Limits, nullptr, HasMask, Masks);
    }
    const FTerrainGridRecord Record = OrreryGridRecord(*Grid);
    return orrery_command_check_abi2(&Command, &Limits, &Record, HasMask, Masks);
}

/// How many of the grid's tiles lie under the brush's axis-aligned bounding box. `UINT64_MAX` for an invalid grid.
inline uint64_t BrushTileCount(const FSculptCommand& Command, const FTerrainGrid& Grid) {
    const FTerrainGridRecord Record = OrreryGridRecord(Grid);
    return orrery_command_tile_count_abi2(&Command, &Record);
}

/// Writes the command's bytes and returns how many, at most `kSculptCommandMaxBytes`.
/// Returns 0 if they do not fit, or if the command is malformed.
inline size_t EncodeSculptCommand(const FSculptCommand& Command, uint8_t* Out, size_t Capacity) {
    return orrery_command_encode_abi2(&Command, Out, Capacity);
}

/// Reads exactly one command from untrusted bytes. `Out` is written only on `None`.
inline ESculptRefusal DecodeSculptCommand(const uint8_t* Bytes, size_t Size, FSculptCommand& Out) {
    return orrery_command_decode_abi2(Bytes, Size, &Out);
}

/// Whether the channel holds paint weights, which `PaintChannel` cannot write.
inline bool IsPaintOnlyChannel(uint8_t Channel) { return orrery_channel_is_paint_only(Channel); }

/// The enumerator's name, for logs.
inline const char* NameOf(ESculptRefusal Refusal) { return orrery_refusal_name(Refusal); }
/// What the refusal means, as a sentence that a player may be shown.
inline const char* SentenceOf(ESculptRefusal Refusal) { return orrery_refusal_sentence(Refusal); }

/// Turns pointer positions into evenly spaced steps, so that a stroke does not depend on the frame rate.
/// One for each stroke, on one thread.
class FStrokeSpacer {
public:
    FStrokeSpacer() = default;
    /// Each step is `Brush` with a new centre. A spacing of 0 is a quarter of its radius.
    explicit FStrokeSpacer(const FSculptCommand& Brush, uint32_t Spacing_mm = 0) {
        State.Brush = Brush;
        State.Spacing_mm = Spacing_mm;
    }

    /// Writes the steps on the way to `Pointer` and returns how many. The first position is itself a step.
    /// If that fills the buffer, call again with the same position for the rest.
    size_t MoveTo(FWorldXY Pointer, FSculptCommand* Out, size_t Capacity) {
        return orrery_stroke_move_to_abi2(&State, Pointer.X, Pointer.Y, Out, Capacity);
    }

private:
    FStrokeSpacing State;
};
