// The command check, beside the same rules in C++, and the other calls on a command, beside the check.
#include "Multiplayer.h"
#include "NativeCheck.h"
#include "Steps.h"

namespace {

constexpr FTerrainGrid kGrid{0, 0, 1000, 2047, 2047};

void AddCheckRow(const char* Name, EBrushKind Kind) {
    AddRow(Name, "the same rules in C++", 1 / 1.5, [Kind] {
        const FTerrainGrid Grid = kGrid;
        const auto Masks = std::make_shared<FBrushMaskRegistry>();
        const auto NativeMasks = std::make_shared<FNativeMasks>();
        FSculptCommand Brush = BrushOf(Kind, 16, Grid);
        if (Kind == EBrushKind::Stamp) {
            const uint16_t Sample = 1;
            Brush.Mask = Masks->Register(&Sample, 1, 1);
            NativeMasks->Ids.insert(Brush.Mask);
        }
        const auto Side = [Path = BrushPath(Brush, Grid), Limits = GenerousLimits(), Grid](auto Check, auto Registry) {
            Require(Check(Path[0], Limits, &Grid, Registry.get()), "the check");
            return Timed([=](uint64_t Index) { Keep(Check(Path[Index % 256], Limits, &Grid, Registry.get())); });
        };
        return FSides{Side([](const auto&... Arguments) { return CheckSculptCommand(Arguments...); }, Masks),
                      Side([](const auto&... Arguments) { return NativeCheck(Arguments...); }, NativeMasks)};
    });
}

template <typename TCall> void AddBesideCheck(const char* Name, TCall Call) {
    AddRow(Name, "the check", 0, [Call] {
        const std::vector<FSculptCommand> Path = BrushPath(BrushOf(EBrushKind::Raise, 16, kGrid), kGrid);
        return FSides{Timed([Path, Call = Call](uint64_t Index) mutable { Keep(Call(Path[Index % 256])); }),
                      Timed([Path, Limits = FSculptLimits{}](uint64_t Index) {
                          Keep(CheckSculptCommand(Path[Index % 256], Limits, &kGrid));
                      })};
    });
}

const FRows Rows([] {
    AddBesideCheck("BrushTileCount", [](const FSculptCommand& Step) { return BrushTileCount(Step, kGrid); });
    AddBesideCheck("Encode a command", [](const FSculptCommand& Step) { return FWire::Of(Step).Size; });
    AddBesideCheck("Encode and decode a command", [](FSculptCommand Step) {
        const FWire Wire = FWire::Of(Step);
        return DecodeSculptCommand(Wire.Bytes.data(), Wire.Size, Step);
    });
    AddBesideCheck("FStrokeSpacer::MoveTo",
                   [Spacer = FStrokeSpacer(BrushOf(EBrushKind::Raise, 16, kGrid))](FSculptCommand Step) mutable {
                       return Spacer.MoveTo({Step.CentreX_mm / 1000.0, Step.CentreY_mm / 1000.0}, &Step, 1);
                   });
    AddCheckRow("Check a Raise", EBrushKind::Raise);
    AddCheckRow("Check a turned Stamp", EBrushKind::Stamp);
});

} // namespace
