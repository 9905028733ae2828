// What the scenario's steps share: a world, seeded numbers, and a running hash of all that they see.
#pragma once

#include "Native/TerrainWorld.h"

#include <cstdio>
#include <cstdlib>

inline void Require(bool bHolds, const char* What) {
    if (!bHolds) {
        std::printf("FAILED: %s (last error: %s)\n", What, LastTerrainError());
        std::exit(1);
    }
}

struct FReplay {
    /// No side is a whole number of tiles, and the spacing is not a power of two.
    FTerrainGrid Grid{-40'300, 12'700, 700, 203, 150};
    /// Static, to keep it off the stack.
    static inline int32_t Base_mm[204 * 151];
    uint16_t MaskSamples[13 * 9] = {};
    FTerrainWorld World;
    uint64_t Mask = 0;
    uint32_t Stroke = 0;
    uint64_t Hash = 0;
    uint64_t Seed = 1;

    /// Both ends included. Call it once in a statement: compilers evaluate arguments in different orders.
    int32_t Between(int32_t Low, int32_t High) {
        Seed = Seed * 6364136223846793005ULL + 1442695040888963407ULL;
        return Low + static_cast<int32_t>((Seed >> 33U) % static_cast<uint64_t>(High - Low + 1));
    }

    template <typename T> T UpTo(T Last) { return static_cast<T>(Between(0, static_cast<int32_t>(Last))); }

    /// Folds in every byte of a number, or of a record with no pointers. Our records have no hidden padding.
    template <typename T> void See(const T& Value) { SeeBytes(reinterpret_cast<const uint8_t*>(&Value), sizeof(T)); }

    void SeeBytes(const uint8_t* Bytes, size_t Size) {
        for (size_t Index = 0; Index < Size; ++Index) {
            Hash = (Hash ^ Bytes[Index]) * 0x100000001B3ULL;
        }
    }

    /// An unedited world with the mask.
    void MakeWorld(FTerrainWorld& Out) {
        Require(FTerrainWorld::Create(Grid, Base_mm, Out) == ETerrainStatus::Ok, "the world is made");
        Mask = Out.BrushMasks().Register(MaskSamples, 13, 9);
        Require(Mask != 0, "the mask is registered");
    }

    /// A step of a new stroke, of any shape, on the map or just over its rim. One in three has a mask.
    FSculptCommand AnyStep(EBrushKind Brush) {
        FSculptCommand Step;
        Step.Stroke = ++Stroke;
        Step.Brush = Brush;
        Step.Falloff = UpTo(EBrushFalloff::Constant);
        Step.CentreX_mm =
            Grid.OriginX_mm + Between(-2'000, static_cast<int32_t>(Grid.CellsX * Grid.Spacing_mm) + 2'000);
        Step.CentreY_mm =
            Grid.OriginY_mm + Between(-2'000, static_cast<int32_t>(Grid.CellsY * Grid.Spacing_mm) + 2'000);
        Step.Radius_mm = Between(500, 25'000);
        Step.Strength_mm = Between(-3'000, 3'000);
        Step.Angle = UpTo<uint16_t>(65535);
        Step.Aspect = static_cast<uint16_t>(Between(64, 1024));
        Step.Hardness = UpTo<uint8_t>(200);
        if (Brush == EBrushKind::Stamp || UpTo(2) == 0) {
            Step.Mask = Mask;
            Step.MaskFlags = static_cast<EBrushMaskFlags>(UpTo(7));
            Step.MaskZero = UpTo<uint16_t>(20'000);
        }
        return Step;
    }

    /// Applies the step as a peer would, after a trip through the wire format.
    void Apply(const FSculptCommand& Step, const FSculptLimits* Limits = nullptr) {
        uint8_t Bytes[kSculptCommandMaxBytes] = {};
        FSculptCommand Received;
        const size_t Size = EncodeSculptCommand(Step, Bytes, sizeof(Bytes));
        Require(DecodeSculptCommand(Bytes, Size, Received) == ESculptRefusal::None, "a step decodes");
        FGroundReport Report;
        Require(World.ApplyBrush(Received, Limits, Report) == ESculptRefusal::None, "a step is accepted");
        See(Bytes);
        See(Report);
        See(World.StateHash());
    }

    /// Applies many steps of one brush. `Adjust` sets the fields that only this brush reads.
    template <typename TAdjust> void Sculpt(EBrushKind Brush, TAdjust Adjust) {
        const uint64_t Before = World.StateHash();
        for (int Count = 0; Count < 60; ++Count) {
            FSculptCommand Step = AnyStep(Brush);
            Adjust(Step);
            Apply(Step);
        }
        Require(World.StateHash() != Before, "the brush changes the ground");
    }

    void Sculpt(EBrushKind Brush) {
        Sculpt(Brush, [](FSculptCommand&) {});
    }

    /// Reads a journal to its end through a small buffer. Returns how many entries there were.
    template <typename TReader> size_t SeeChanges(const TReader& Reader, FGroundCursor& Cursor) {
        size_t Total = 0;
        for (bool bMore = true; bMore;) {
            FGroundChange Entries[5];
            const FChangesRead Read = Reader.ChangesSince(Cursor, Entries, 5);
            See(Read);
            See(Entries);
            Total += Read.Count;
            bMore = Read.bMore;
        }
        return Total;
    }
};
