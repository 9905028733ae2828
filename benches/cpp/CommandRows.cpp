// The command check, beside the same rules in C++.
#include "NativeCheck.h"
#include "Steps.h"

namespace {

void AddCheckRow(const char* Name, EBrushKind Kind) {
    AddRow(Name, "the same rules in C++", 1 / 1.5, [Kind] {
        const FTerrainGrid Grid{0, 0, 1000, 2047, 2047};
        const auto Masks = std::make_shared<FBrushMaskRegistry>();
        const auto NativeMasks = std::make_shared<FNativeMasks>();
        FSculptCommand Brush = BrushOf(Kind, 16, Grid);
        if (Kind == EBrushKind::Stamp) {
            const uint16_t Sample = 1;
            Brush.Mask = Masks->Register(&Sample, 1, 1);
            NativeMasks->Ids.insert(Brush.Mask);
        }
        const auto Side = [Path = BrushPath(Brush, Grid), Limits = GenerousLimits(), Grid](auto Check, auto Registry) {
            Require(Check(Path[0], Limits, &Grid, Registry.get()) == ESculptRefusal::None, "the check");
            return Timed([=](uint64_t Index) { Keep(Check(Path[Index % 256], Limits, &Grid, Registry.get())); });
        };
        return FSides{Side([](const auto&... Arguments) { return CheckSculptCommand(Arguments...); }, Masks),
                      Side([](const auto&... Arguments) { return NativeCheck(Arguments...); }, NativeMasks)};
    });
}

const FRows Rows([] {
    AddCheckRow("Check a Raise", EBrushKind::Raise);
    AddCheckRow("Check a turned Stamp", EBrushKind::Stamp);
});

} // namespace
