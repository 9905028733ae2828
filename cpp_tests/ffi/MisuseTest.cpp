// Every C function, with one argument spoiled at a time: a clear answer, and never a crash or a panic.
#include "SweepExports.h"

#include <bit>
#include <cmath>
#include <set>

using namespace Support;
using namespace Sweep;

namespace {

/// A `Refusal` need not leave a message, as a `Failure` must. `NoAnswer` is 0 or false.
enum class EExpect : uint8_t { Success, AnyAnswer, NoAnswer, Refusal, Failure };

std::string FieldName(size_t Argument, size_t At) {
    return "byte " + std::to_string(At) + " of argument " + std::to_string(Argument);
}

class Misuse : public testing::Test {
protected:
    /// Makes the export's call on a fresh stage, after `Spoil` has changed it.
    void Try(const FExport& Export, const std::string& How, EExpect Expect, const std::function<void(FCall&)>& Spoil) {
        SCOPED_TRACE(Export.Name + (": " + How));
        FStage Stage(Props);
        FCall Call = Export.Prepare(Stage);
        Spoil(Call);
        const FRevision Before = Stage.Publishes();
        FSculptRecordFile::Read("a file that leaves a known message", IgnoreRecord, nullptr);
        const std::string OldMessage = LastTerrainError();

        const uint64_t Answer = Call.Make(Call);
        const bool bHasMessage = OldMessage != LastTerrainError();
        const bool bFailed = Call.HasVerdict() ? Answer != 0 : bHasMessage;
        EXPECT_FALSE(LastErrorHas("panicked"));
        if (bFailed) {
            EXPECT_NE(Expect, EExpect::Success) << LastTerrainError();
            EXPECT_EQ(Stage.Publishes(), Before);
            EXPECT_TRUE(bHasMessage || Call.Answer == EAnswer::Refusal) << "a status comes with its cause";
        }
        if (Expect == EExpect::Refusal || Expect == EExpect::Failure) {
            EXPECT_TRUE(bFailed && (bHasMessage || Expect == EExpect::Refusal)) << "it gave " << Answer;
        }
        if (!Call.HasVerdict() && (bFailed || Expect == EExpect::NoAnswer)) {
            // `BrushTileCount` fails with the highest count, so that a limit on it holds.
            EXPECT_TRUE(Answer == 0 || Answer == UINT64_MAX) << "it gave " << Answer;
        }
    }

    /// Calls `Visit` for each argument of each export.
    void ForEachArgument(const std::function<void(const FExport&, size_t Index, const FArgument&)>& Visit) {
        for (const FExport& Export : kExports) {
            FStage Stage(Props);
            const FCall Call = Export.Prepare(Stage);
            for (size_t Index = 0; Index < Call.Arguments.size(); ++Index) {
                Visit(Export, Index, Call.Arguments[Index]);
            }
        }
    }

    /// Gives each argument of a kind the bits that `BitsFor` makes from its size.
    void Replace(EKind Kind, EExpect Expect, const std::function<uint64_t(size_t Size)>& BitsFor) {
        int Tried = 0;
        ForEachArgument([&](const FExport& Export, size_t Index, const FArgument& Argument) {
            if (Argument.Kind == Kind) {
                const uint64_t Bits = BitsFor(Argument.Size);
                Try(Export, "argument " + std::to_string(Index) + " is " + std::to_string(Bits),
                    Argument.bOptional ? EExpect::Success : Expect,
                    [&](FCall& Call) { Call.Arguments[Index].Bits = Bits; });
                ++Tried;
            }
        });
        EXPECT_GT(Tried, 0);
    }

    void Replace(EKind Kind, EExpect Expect, uint64_t Bits) {
        Replace(Kind, Expect, [&](size_t) { return Bits; });
    }

    /// Writes `Value` at each place in each record where a field of its size could be.
    template <typename T> void ReplaceFields(T Value) {
        ForEachArgument([&](const FExport& Export, size_t Index, const FArgument& Argument) {
            for (size_t At = 0; At + sizeof Value <= Argument.WildBytes; At += sizeof Value) {
                Try(Export, FieldName(Index, At) + " is " + std::to_string(Value), EExpect::AnyAnswer,
                    [&](FCall& Call) {
                        std::memcpy(ValueOf<uint8_t*>(Call.Arguments[Index]) + At, &Value, sizeof Value);
                    });
            }
        });
    }

    FProps Props;
};

TEST_F(Misuse, TheSweepCallsEveryFunctionThatAHeaderDeclares) {
    std::set<std::string> Declared, Swept;
    const auto Headers = std::filesystem::path(__FILE__).parent_path() / "../../include/Native";
    for (const auto& Entry : std::filesystem::directory_iterator(Headers)) {
        std::ifstream Header(Entry.is_regular_file() ? Entry.path() : "");
        for (std::string Word; Header >> Word;) {
            const size_t First = Word.find("orrery_"), End = Word.find('(');
            if (First < End && End != std::string::npos) {
                Declared.insert(Word.substr(First, End - First));
            }
        }
    }
    for (const FExport& Export : kExports) {
        Swept.insert(Export.Name);
    }
    for (const std::string& Name : Declared) {
        EXPECT_TRUE(Swept.contains(Name)) << Name << " needs a line in SweepExports.h";
    }
    EXPECT_EQ(Declared.size(), Swept.size());
}

TEST_F(Misuse, EachCallSucceedsUntilItIsSpoiled) {
    for (const FExport& Export : kExports) {
        Try(Export, "as it is", EExpect::Success, [](FCall&) {});
    }
}

TEST_F(Misuse, AnEmptyObjectIsRefused) { Replace(EKind::Handle, EExpect::Failure, 0); }

TEST_F(Misuse, ANullPointerIsRefusedUnlessItIsOptional) { Replace(EKind::Pointer, EExpect::Failure, 0); }

TEST_F(Misuse, ACountOfZeroGetsAnAnswerAndOneThatNoArrayCanHaveIsRefused) {
    Replace(EKind::Count, EExpect::AnyAnswer, 0);
    Replace(EKind::Count, EExpect::Failure, SIZE_MAX);
    Replace(EKind::Count, EExpect::Failure, SIZE_MAX / 2 + 1);
}

TEST_F(Misuse, AnUnknownEnumeratorIsRefused) { Replace(EKind::Enum, EExpect::Failure, 0xEE); }

TEST_F(Misuse, AnUnknownEnumeratorInARecordIsRefused) {
    size_t Tried = 0;
    for (const FExport& Export : kExports) {
        FStage Stage(Props);
        const FCall Good = Export.Prepare(Stage);
        for (size_t Index = 0; Index < Good.Arguments.size() && Good.HasVerdict(); ++Index) {
            for (const void* Enum : Stage.Enums()) {
                const uint64_t At = reinterpret_cast<uintptr_t>(Enum) - Good.Arguments[Index].Bits;
                if (At < Good.Arguments[Index].WildBytes) {
                    Try(Export, FieldName(Index, At), EExpect::Refusal,
                        [&](FCall& Call) { ValueOf<uint8_t*>(Call.Arguments[Index])[At] = 0xEE; });
                    ++Tried;
                }
            }
        }
    }
    EXPECT_GT(Tried, FStage(Props).Enums().size());
}

TEST_F(Misuse, ABatchWithNoCommandsRefusesEachOfThem) {
    ESculptRefusal Refusals[2] = {};
    EXPECT_EQ(MakeWorld(GridOf(8, 8)).ApplyBrushes(nullptr, 2, nullptr, Refusals), 0U);
    EXPECT_EQ(Refusals[1], ESculptRefusal::Malformed);
}

TEST_F(Misuse, AClockThatIsNotFiniteNeitherLiftsNorFreezesAPlayersBudget) {
    for (const double Wild : {double{NAN}, HUGE_VAL, -HUGE_VAL}) {
        FStage S(Props);
        const OrreryAuthority* Authority = S.Authority();
        S.Request.Rules.WorkPerSecond = 5;
        const auto AcceptedAt = [&](double Now) {
            S.Request.NowSeconds = Now;
            int Accepted = 0;
            for (int Step = 0; Step < 50; ++Step) {
                Accepted +=
                    orrery_authority_submit(Authority, &S.Request, S.Wire, S.WireSize, nullptr) == ESculptRefusal::None
                        ? 1
                        : 0;
            }
            return Accepted;
        };
        EXPECT_LE(AcceptedAt(Wild), 6) << Wild;
        AcceptedAt(1);
        EXPECT_EQ(AcceptedAt(3), 5) << Wild;
    }
}

TEST_F(Misuse, ExtremeIntegersGetAnAnswer) {
    Replace(EKind::Integer, EExpect::AnyAnswer, 0);
    Replace(EKind::Integer, EExpect::AnyAnswer, UINT64_MAX);
    for (const uint64_t Less : {0, 1}) {
        Replace(EKind::Integer, EExpect::AnyAnswer,
                [&](size_t Size) { return (uint64_t{1} << (Size * 8 - 1)) - Less; });
    }
}

TEST_F(Misuse, APlaceThatIsNotFiniteHasNoAnswer) {
    for (const float Wild : {NAN, INFINITY, -INFINITY, 3e38F}) {
        Replace(EKind::Real, EExpect::NoAnswer, [&](size_t Size) {
            return Size == sizeof(float) ? std::bit_cast<uint32_t>(Wild) : std::bit_cast<uint64_t>(double{Wild});
        });
    }
}

TEST_F(Misuse, AWildByteInAnyRecordGetsAnAnswer) { ReplaceFields(uint8_t{0xEE}); }

TEST_F(Misuse, AnExtremeIntegerInAnyRecordGetsAnAnswer) {
    for (const int32_t Extreme : {0, -1, INT32_MIN, INT32_MAX}) {
        ReplaceFields(Extreme);
    }
    ReplaceFields(UINT64_MAX);
}

TEST_F(Misuse, ANumberThatIsNotFiniteInAnyRecordGetsAnAnswer) {
    for (const double Wild : {double{NAN}, HUGE_VAL, -HUGE_VAL, 1e308, 5e-324}) {
        ReplaceFields(Wild);
    }
    ReplaceFields(INFINITY);
}

TEST_F(Misuse, ArraysAndStridesInsideRecordsAreCheckedToo) {
    FStage S(Props);
    for (const size_t Length : {size_t{3}, SIZE_MAX}) {
        const FPlain Array = Length == 3 ? FPlain{nullptr} : S.Room();
        const auto Expected = Length == 3 ? ETerrainStatus::InvalidArgument : ETerrainStatus::TooLarge;
        FFeatureOp Road = With(S.Op, &FFeatureOp::Feature, With(S.Op.Feature, &FFeature::Kind, EFeatureKind::Path));
        Road.Feature.Points = Array;
        Road.Feature.PointCount = Length;
        EXPECT_EQ(orrery_world_preview_feature_ops(S.World(), &Road, 1, S.Room()), Expected);
        for (const FGroundPublish& Publish : {FGroundPublish{.FeatureTiles = Array, .FeatureCount = Length},
                                              FGroundPublish{.FarChanges = Array, .FarCount = Length}}) {
            EXPECT_EQ(orrery_journal_publish(S.Journal(), &Publish), Expected);
        }
        FTerrainLoad How{{}, Array, Length};
        EXPECT_EQ(orrery_world_load_file(S.World(), Props.Save.c_str(), &How), Expected);
        FTerrainWorld World;
        EXPECT_EQ(ImportHeightmap(Props.Picture.c_str(), {}, {Array, Length}, {}, World), Expected);
    }
    for (const FGroundStrides Strides : {FGroundStrides{SIZE_MAX, 0}, {0, SIZE_MAX}, {SIZE_MAX / 8, 1}, {1, 1}}) {
        EXPECT_NE(orrery_query_copy_heights(S.Query(), &S.Rect, S.Room(), &Strides), kOk);
        EXPECT_FALSE(LastErrorHas("panicked"));
    }
    const FPlain Odd{static_cast<uint8_t*>(S.Room()) + 1};
    EXPECT_EQ(orrery_query_copy_heights(S.Query(), &S.Rect, Odd, nullptr), ETerrainStatus::InvalidArgument);
}

} // namespace
