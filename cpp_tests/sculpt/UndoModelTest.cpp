// Random strokes, undos and redos by several players, against a model that keeps a list of changes for each post.
#include "../support/Support.h"

#include <algorithm>
#include <map>
#include <random>

namespace {

using namespace Support;
using enum ESculptRefusal;

/// Four tiles, of which three reach past the rim.
constexpr uint32_t kCellsX = 40, kCellsY = 37;
constexpr size_t kPosts = size_t{kCellsX + 1} * (kCellsY + 1);
constexpr std::array<uint32_t, 5> kSpacings_mm{100, 300, 1000, 2500, 4000};

/// Every height, then every post's paint, then every cell's class.
using FValues = std::vector<int64_t>;

FValues ValuesOf(const FTerrainWorld& World) {
    const std::vector<int32_t> Heights = AllPosts(World);
    FValues Values(Heights.begin(), Heights.end());
    Values.resize(2 * kPosts);
    std::vector<uint8_t> Bytes(kPosts);
    for (uint8_t Layer = 1; Layer < 4; ++Layer) {
        EXPECT_EQ(World.Query().CopyPaint({0, 0, kCellsX + 1, kCellsY + 1}, Layer, Bytes.data()), ETerrainStatus::Ok);
        for (size_t Post = 0; Post < kPosts; ++Post) {
            Values[kPosts + Post] = Values[kPosts + Post] * 256 + Bytes[Post];
        }
    }
    Bytes.resize(size_t{kCellsX} * kCellsY);
    EXPECT_EQ(World.Query().CopyClasses({0, 0, kCellsX, kCellsY}, Bytes.data()), ETerrainStatus::Ok);
    Values.insert(Values.end(), Bytes.begin(), Bytes.end());
    return Values;
}

struct FChange {
    uint32_t Stroke;
    bool bReplaces;
    int64_t From, To;
};

/// The changes in force at one value, oldest first.
struct FPost {
    std::vector<FChange> All;
    /// The same, with neighbours of one stroke and kind joined, and dropped if they cancel.
    std::vector<FChange> Net;

    void Add(FChange Change) {
        All.push_back(Change);
        if (!Net.empty() && Net.back().Stroke == Change.Stroke && Net.back().bReplaces == Change.bReplaces) {
            Change.From -= Net.back().To - Net.back().From;
            Net.pop_back();
        }
        if (Change.From != Change.To) {
            Net.push_back(Change);
        }
    }

    /// Fails if a replacement would find other ground than it did when it was made.
    bool Replay(int64_t& Value) const {
        return std::ranges::all_of(Net, [&](const FChange& Change) {
            const bool bFits = !Change.bReplaces || Change.From == Value;
            Value += Change.To - Change.From;
            return bFits;
        });
    }

    bool IsReplacedOver(uint32_t Stroke) const {
        return std::any_of(std::ranges::find(All, Stroke, &FChange::Stroke), All.end(),
                           [&](const FChange& Change) { return Change.bReplaces && Change.Stroke != Stroke; });
    }
};

/// What an undo did to one value.
struct FUndone {
    size_t Index;
    FChange Redo;
    bool bEverReplaced;
};

class FModel {
public:
    explicit FModel(const FValues& Start) : Base(Start), Now(Start), Posts(Start.size()) {}

    /// `Added` is what the step adds to level ground, or empty if it is of a kind that replaces.
    void Step(uint32_t Stroke, const FValues& After, const FValues& Added) {
        Undone.erase(Stroke);
        for (size_t Index = 0; Index < Now.size(); ++Index) {
            if (After[Index] != Now[Index]) {
                const bool bReplaces = Added.empty() || After[Index] - Now[Index] != Added[Index];
                Posts[Index].Add({Stroke, bReplaces, Now[Index], After[Index]});
            }
        }
        Now = After;
    }

    void Undo(uint32_t Stroke, const FValues& After) {
        const auto IsOwn = [&](const FChange& Change) { return Change.Stroke == Stroke; };
        const auto Replaces = [&](const FChange& Change) { return IsOwn(Change) && Change.bReplaces; };
        std::vector<FUndone>& Moved = Undone[Stroke];
        for (size_t Index = 0; Index < Now.size(); ++Index) {
            FPost& Post = Posts[Index];
            if (After[Index] != Now[Index]) {
                Moved.push_back({Index,
                                 {Stroke, std::ranges::any_of(Post.Net, Replaces), After[Index], Now[Index]},
                                 std::ranges::any_of(Post.All, Replaces)});
            }
            std::erase_if(Post.All, IsOwn);
            std::erase_if(Post.Net, IsOwn);
        }
        Now = After;
    }

    void Redo(uint32_t Stroke, const FValues& After) {
        for (const FUndone& Each : Undone.at(Stroke)) {
            Posts[Each.Index].Add(Each.Redo);
            Posts[Each.Index].All.back().bReplaces = Each.bEverReplaced;
        }
        Undone.erase(Stroke);
        Now = After;
    }

    bool IsAReplayOfWhatIsInForce() const {
        FValues Replayed = Base;
        for (size_t Index = 0; Index < Now.size(); ++Index) {
            if (!Posts[Index].Replay(Replayed[Index])) {
                return false;
            }
        }
        return Replayed == Now;
    }

    bool MayRefuse(uint32_t Stroke) const {
        if (!IsUndone(Stroke)) {
            return std::ranges::any_of(Posts, [&](const FPost& Post) { return Post.IsReplacedOver(Stroke); });
        }
        return std::ranges::any_of(Undone.at(Stroke), [&](const FUndone& Each) {
            return (Each.bEverReplaced && Now[Each.Index] != Each.Redo.From) ||
                   std::ranges::any_of(Posts[Each.Index].All, &FChange::bReplaces);
        });
    }

    bool IsUndone(uint32_t Stroke) const { return Undone.contains(Stroke); }

private:
    FValues Base, Now;
    std::vector<FPost> Posts;
    std::map<uint32_t, std::vector<FUndone>> Undone;
};

struct FGame {
    std::mt19937 Engine;
    FTerrainGrid Grid;
    FTerrainWorld World;

    /// One game in three has so little history that strokes are forgotten all the time.
    FGame(uint32_t Seed, const FHeightOfPost& HeightOf)
        : Engine(Seed), Grid{0, 0, kSpacings_mm[Seed % kSpacings_mm.size()], kCellsX, kCellsY},
          World(MakeWorld(
              Grid, HeightOf,
              With(FTerrainWorldOptions{}, &FTerrainWorldOptions::HistoryBytes, Seed % 3 == 0 ? 40'000 : 1 << 26))) {}

    uint32_t Below(size_t Count) { return static_cast<uint32_t>(Engine() % Count); }

    static uint64_t MaskIn(FTerrainWorld& Any) {
        const std::array<uint16_t, 4> Samples{9'000, 65'535, 40'000, 20'000};
        return Any.BrushMasks().Register(Samples.data(), 2, 2);
    }

    /// Near the corner that the four tiles share.
    FSculptCommand Step(uint32_t Stroke, EBrushKind Kind) {
        FSculptCommand Command = InStroke(Stroke, Brush(Kind, 0, 0, 0, int32_t(Below(4000)) - 2000));
        Command.CentreX_mm = int32_t(Grid.Spacing_mm * 20 + Below(size_t{Grid.Spacing_mm} * 20));
        Command.CentreY_mm = int32_t(Grid.Spacing_mm * 20 + Below(size_t{Grid.Spacing_mm} * 17));
        Command.Radius_mm = Grid.Spacing_mm * (2 + Below(5));
        Command.Falloff = EBrushFalloff(Below(5));
        Command.PaintLayer = uint8_t(Below(4));
        Command.Opacity = uint8_t(Below(2) == 0 ? 255 : 90);
        Command.ChannelValue = uint8_t(Below(3));
        if (Kind == EBrushKind::Stamp) {
            Command.Mask = MaskIn(World);
            Command.StampBlend = EStampBlend(Below(4));
        }
        return Command;
    }

    FSculptCommand AnyStep(uint32_t Stroke) {
        return Step(Stroke, Below(2) == 0 ? EBrushKind::Raise : EBrushKind(Below(10)));
    }

    FSculptLimits Guards() {
        FSculptLimits Limits = WideLimits();
        Limits.MaxDig_mm = Below(2500);
        Limits.MaxPile_mm = Below(2500);
        return Limits;
    }

    FValues AddedBy(const FSculptCommand& Command) const {
        using enum EBrushKind;
        if (Command.Brush != Raise && Command.Brush != Noise &&
            (Command.Brush != Stamp || Command.StampBlend != EStampBlend::Add)) {
            return {};
        }
        FTerrainWorld Flat = MakeWorld(Grid);
        MaskIn(Flat);
        Apply(Flat, Command);
        return ValuesOf(Flat);
    }
};

TEST(UndoModel, TheGroundIsAReplayOfTheStrokesInForceAndEachRefusalHasACause) {
    std::map<std::pair<bool, ESculptRefusal>, int> Answers;
    for (uint32_t Seed = 1; Seed <= 60; ++Seed) {
        FGame Game(Seed, Rough);
        FModel Model(ValuesOf(Game.World));
        std::array<uint32_t, 3> Open{1, 2, 3};
        uint32_t Newest = 3;
        for (int Turn = 0; Turn < 150; ++Turn) {
            SCOPED_TRACE(testing::Message() << "seed " << Seed << ", turn " << Turn);
            uint32_t& Own = Open[Game.Below(Open.size())];
            if (const uint32_t Roll = Game.Below(10); Roll < 4) {
                const FSculptCommand Command = Game.AnyStep(Own);
                const FSculptLimits Limits = Game.Guards();
                Apply(Game.World, Command, Game.Below(4) == 0 ? &Limits : nullptr);
                Model.Step(Own, ValuesOf(Game.World), Game.AddedBy(Command));
            } else if (Roll < 6) {
                Apply(Game.World, OnStroke(ESculptKind::EndStroke, Game.Below(4) == 0 ? UINT32_MAX : Own));
                Own = ++Newest;
            } else {
                const uint32_t Stroke = Newest - Game.Below(std::min(Newest, 7U));
                const bool bRedo = Model.IsUndone(Stroke);
                const ESculptRefusal Answer =
                    Game.World.ApplyBrush(OnStroke(bRedo ? ESculptKind::RedoStroke : ESculptKind::UndoStroke, Stroke));
                ++Answers[{bRedo, Answer}];
                if (Answer == None) {
                    (Model.*(bRedo ? &FModel::Redo : &FModel::Undo))(Stroke, ValuesOf(Game.World));
                    ASSERT_TRUE(Model.IsAReplayOfWhatIsInForce());
                } else if (Answer != UnknownStroke) {
                    ASSERT_EQ(Answer, Superseded);
                    ASSERT_TRUE(Model.MayRefuse(Stroke));
                }
            }
        }
    }
    for (const bool bRedo : {false, true}) {
        EXPECT_GT((Answers[{bRedo, None}]), 300);
        EXPECT_GT((Answers[{bRedo, Superseded}]), 30);
    }
}

TEST(UndoModel, LastInFirstOutAlwaysWorksAndGivesTheEarlierHashes) {
    for (uint32_t Seed = 1; Seed <= 60; Seed += 3) {
        FGame Game(Seed, Rough);
        std::vector<std::pair<uint32_t, uint64_t>> States{{0, Game.World.StateHash()}};
        size_t At = 0;
        for (uint32_t Turn = 1; Turn <= 200; ++Turn) {
            if (const uint32_t Roll = Game.Below(10); Roll < 2) {
                const FSculptLimits Limits = Game.Guards();
                for (uint32_t Steps = 1 + Game.Below(5); Steps > 0; --Steps) {
                    Apply(Game.World, Game.AnyStep(Turn), Roll == 0 ? &Limits : nullptr);
                }
                States.resize(++At);
                States.emplace_back(Turn, Game.World.StateHash());
            } else if (Roll < 6 && At > 0) {
                Apply(Game.World, OnStroke(ESculptKind::UndoStroke, States[At--].first));
            } else if (At + 1 < States.size()) {
                Apply(Game.World, OnStroke(ESculptKind::RedoStroke, States[++At].first));
            }
            ASSERT_EQ(Game.World.StateHash(), States[At].second) << "seed " << Seed << ", turn " << Turn;
        }
    }
}

TEST(UndoModel, DiggingAndRefillingUnderChangingGuardsNeverPilesEarth) {
    int Accepted = 0;
    for (uint32_t Seed = 1; Seed <= 60; ++Seed) {
        FGame Game(Seed, Level(0));
        for (uint32_t Turn = 0; Turn < 400; ++Turn) {
            const uint32_t Stroke = 1 + Turn / 12 + Game.Below(5), Roll = Game.Below(12);
            FSculptCommand Command =
                OnStroke(Roll % 2 == 0 ? ESculptKind::UndoStroke : ESculptKind::RedoStroke, Stroke);
            if (Roll < 3) {
                Command = Game.Step(Stroke, Roll == 0 ? EBrushKind::Flatten : EBrushKind::Raise);
                Command.Strength_mm = -std::abs(Command.Strength_mm);
            }
            const FSculptLimits Limits = With(Game.Guards(), &FSculptLimits::MaxPile_mm, UINT32_MAX);
            Accepted += Game.World.ApplyBrush(Command, Game.Below(2) == 0 ? &Limits : nullptr) == None && Roll >= 3;
            ASSERT_LE(std::ranges::max(AllPosts(Game.World)), 0) << "seed " << Seed << ", turn " << Turn;
        }
    }
    EXPECT_GT(Accepted, 2000);
}

} // namespace
