// The rules of docs/rules.md that take a world, a pack or a server to show.
#include "../replication/ReplicationSupport.h"

#include <cstring>

namespace {

using namespace Replication;

/// Lies on the corner of four tiles.
FSculptCommand StampOnFourTiles(FTerrainWorld& World) {
    return With(Brush(EBrushKind::Stamp, 64, 64, 4, 100), &FSculptCommand::Mask, RegisterMask(World));
}

FBytes SaveOf(const FTerrainWorld& World) {
    FTerrainBytes Bytes;
    EXPECT_EQ(World.Query().Save(Bytes), EStatus::Ok);
    return {Bytes.Data(), Bytes.Data() + Bytes.Size()};
}

TEST(Rules, EveryBrushCallOfAWorldKeepsTheTileRule) {
    FTerrainWorld World = Hills();
    const FSculptCommand Stamp = StampOnFourTiles(World);
    for (const auto& [Tiles, Expected] : {std::pair{3, ERefusal::StampTooLarge}, {4, ERefusal::None}}) {
        const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::MaxStampTiles, Tiles);
        FGroundReport Report;
        EXPECT_EQ(World.PreviewBrush(Stamp, &Limits, Report), Expected);
        EXPECT_EQ(World.ApplyBrush(Stamp, &Limits), Expected);
        EXPECT_EQ(World.ApplyBrush(Stamp, &Limits, Report), Expected);
        ERefusal InBatch = ERefusal::Internal;
        World.ApplyBrushes(&Stamp, 1, &Limits, &InBatch);
        EXPECT_EQ(InBatch, Expected);
    }
}

TEST(Rules, AReplayKeepsTheTileRule) {
    FServer Server;
    FClient Client(Server);
    RegisterMask(Client.World);
    const uint64_t Before = Client.World.StateHash(), Seq = Server.Accept(StampOnFourTiles(Server.World));
    // The record before a step has the limits that the step names. MaxStampTiles is their fifth field.
    const uint32_t Tighter = 3;
    std::memcpy(&Server.Records.at(Seq - 1).at(14 + 4 * sizeof Tighter), &Tighter, sizeof Tighter);
    Client.Hear(Server);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Diverged);
    EXPECT_TRUE(LastErrorHas("StampTooLarge"));
    EXPECT_EQ(Client.World.StateHash(), Before);
}

TEST(Rules, TheFirstEntrysRangeIsTheListeners) {
    const FPack Pack;
    FTerrainWorld World = Pack.Open();
    std::vector<FCorners> Told, Journalled;
    const auto Listener = [&](const FGroundNotice& Notice) { Told.push_back(Corners(Notice.Changed)); };
    World.AddListener(&Listener);
    const auto Edit = [&] {
        Apply(World, Raise(40, 70, 9, 100));
        Insert(World, Plate(1, 144, 48, 4, 4, 90'000));
    };
    for (const FGroundChange& Entry : EntriesOf(World, Edit)) {
        if (Entry.What != EWhat::Features) {
            Journalled.push_back(Corners(Entry.EditTiles));
        }
    }
    EXPECT_EQ(Told.size(), 3U) << "a page lands, then the two edits";
    EXPECT_EQ(Journalled, Told);
}

TEST(Rules, InsertingAndRemovingGiveOneFeaturesEntryOverEveryFootprint) {
    FTerrainWorld World = MakeWorld(GridOf(512, 512));
    for (const auto& [Kind, Cause] :
         {std::pair{EFeatureOpKind::Insert, EChangeCause::Commit}, {EFeatureOpKind::Remove, EChangeCause::Undo}}) {
        const FFeatureOp Ops[] = {{Kind, Plate(1, 48, 48, 4, 4, 0)}, {Kind, Plate(2, 304, 176, 4, 4, 0)}};
        const auto Entries = EntriesOf(World, [&, Why = Cause] { World.ApplyFeatureOps(Ops, 2, Why); });
        ASSERT_EQ(Entries.size(), 1U);
        EXPECT_EQ(std::tuple(Entries[0].What, Entries[0].Cause, Entries[0].Levels, Corners(Entries[0].EditTiles)),
                  std::tuple(EWhat::Features, Cause, 0, FCorners{0, 0, 10, 6}));
    }
}

TEST(Rules, StreamingTakesARevisionAndNoSeq) {
    const FPack Pack;
    FTerrainWorld World = Pack.Open();
    World.SetRecordSeq(7);
    const auto Entries = EntriesOf(World, Raise(40, 70, 9, 100));
    ASSERT_EQ(Entries.size(), 2U);
    EXPECT_EQ(std::tuple(Entries[0].Cause, Entries[0].Revision, Entries[0].Seq),
              std::tuple(EChangeCause::Stream, 1U, 0U));
    EXPECT_EQ(std::tuple(Entries[1].Cause, Entries[1].Revision, Entries[1].Seq),
              std::tuple(EChangeCause::Sculpt, 2U, 7U));
}

TEST(Rules, TheJournalIsNeitherSavedNorHashed) {
    FTerrainWorld Once = Hills(), Twice = Hills();
    Twice.SetFarData(true);
    const std::array Steps{Raise(40, 70, 9, 100), Raise(150, 20, 9, 100)};
    EXPECT_EQ(EntriesOf(Once, [&] { Once.ApplyBrushes(Steps.data(), Steps.size()); }).size(), 1U);
    EXPECT_GE(EntriesOf(Twice, Steps[0]).size() + EntriesOf(Twice, Steps[1]).size(), 4U);
    EXPECT_EQ(Once.StateHash(), Twice.StateHash());
    EXPECT_EQ(SaveOf(Once), SaveOf(Twice));
}

TEST(Rules, TheJournalIsNotSent) {
    FServer Server;
    Server.World.SetFarData(true);
    Server.Accept(Raise(40, 70, 9, 100));
    FClient Client(Server);
    FGroundCursor ServersCursor = CursorAtEnd(Server.World.Query());
    EXPECT_TRUE(Client.World.FarChanges(ServersCursor, nullptr, 0).bReset);
    EXPECT_GT(EntriesOf(Server.World, [&] { Server.Accept(Raise(48, 48, 4, 100)); }).size(), 1U);
    EXPECT_EQ(EntriesOf(Client.World, [&] { Client.CatchUp(Server); }).size(), 1U) << "its own far data is off";
}

} // namespace
