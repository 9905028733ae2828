// What every adapter must do, in its real engine.
#include "../io/StorageSupport.h"
#include "../query/QuerySupport.h"
#include "Engine.h"

using QuerySupport::FDice;
using Support::Apply;
using Support::Hard;
using Support::Raise;
using Support::SetClass;

namespace {

constexpr EBody kEveryKind[] = {EBody::Ball, EBody::Crate, EBody::Log, EBody::Character, EBody::Truck};

struct Physics : testing::Test {
    FTerrainWorld World = Support::MakeWorld(Support::GridOf(128, 128));
    std::unique_ptr<IEngine> Engine = MakeEngine({});

    void Run(int Frames) {
        for (int Frame = 0; Frame < Frames; ++Frame) {
            Engine->Follow(World.Query());
            Engine->Step();
        }
    }

    double HeightAt(double X, double Y) const {
        double Z = NAN;
        World.Query().HeightAt({X, Y}, Z);
        return Z;
    }

    size_t Drop(EBody Kind, double X, double Y, double Above = 1.3) {
        return Engine->Add(Kind, {X, Y, HeightAt(X, Y) + Above}, {});
    }

    /// NaN over a hole and off the map.
    double Clearance(size_t Body) const {
        const auto [X, Y, Z] = Engine->Centre(Body);
        return Z - HeightAt(X, Y);
    }

    testing::AssertionResult Stands(size_t Body) const {
        const double Gap = Clearance(Body);
        return (Gap > 0.1 && Gap < 1.5 ? testing::AssertionSuccess() : testing::AssertionFailure())
               << "body " << Body << " is " << Gap << " m above the ground";
    }

    /// One of each kind, at rest within 10 m of a place.
    std::vector<size_t> OneOfEach(double X, double Y) {
        std::vector<size_t> Bodies;
        for (const EBody Kind : kEveryKind) {
            Bodies.push_back(Drop(Kind, X + 0.3, Y - 8.4 + 4.0 * double(Bodies.size())));
        }
        Run(400);
        return Bodies;
    }
};

TEST_F(Physics, ADigWakesWhatStandsOnItAndNothingElse) {
    const std::vector<size_t> Bodies = OneOfEach(40, 40);
    const size_t Bystander = Drop(EBody::Crate, 58, 40);
    Run(400);
    ASSERT_TRUE(Engine->IsAsleep(Bodies[1]) && Engine->IsAsleep(Bystander));
    Apply(World, Support::Paint(40, 40, 25, 2));
    Run(1);
    EXPECT_TRUE(Engine->IsAsleep(Bodies[1]));
    Apply(World, Hard(Raise(40, 40, 14, -3000)));
    Run(1);
    EXPECT_TRUE(Engine->IsAsleep(Bystander));
    Run(200);
    for (const size_t Body : Bodies) {
        EXPECT_TRUE(Stands(Body));
    }
}

TEST_F(Physics, ABodyFollowsGroundThatSinksAMillimetreAFrame) {
    const size_t Crate = Drop(EBody::Crate, 40, 40);
    Run(400);
    for (int Frame = 0; Frame < 300; ++Frame) {
        Apply(World, Hard(Raise(40, 40, 5, -1)));
        Run(1);
    }
    EXPECT_NEAR(Clearance(Crate), 0.3, 0.03);
}

TEST_F(Physics, WhatADumpBuriesComesUpAndIsNotThrown) {
    const std::vector<size_t> Bodies = OneOfEach(40, 40);
    Apply(World, Hard(Raise(40, 40, 20, 6000)));
    for (int Frame = 0; Frame < 400; ++Frame) {
        Run(1);
        for (const size_t Body : Bodies) {
            ASSERT_LT(Clearance(Body), 3) << "body " << Body;
        }
    }
    for (const size_t Body : Bodies) {
        EXPECT_TRUE(Stands(Body));
    }
}

TEST_F(Physics, ABodyThatTunnelsInComesBackUp) {
    const size_t Bullet = Engine->Add(EBody::Ball, {40, 40, 5}, {0, 0, -200});
    Run(400);
    EXPECT_TRUE(Stands(Bullet));
}

TEST_F(Physics, ABodyFallsDownAOneCellShaftAndItsWallsKeepItThere) {
    const size_t Sleeper = Drop(EBody::Crate, 20.5, 20.5);
    const size_t Walker = Drop(EBody::Character, 31.5, 20.5);
    Run(400);
    for (const double X : {20.5, 31.5, 50.5}) {
        Apply(World, SetClass(X, 20.5, 0.4, kHoleClass));
    }
    const size_t Thrown = Engine->Add(EBody::Ball, {50.5, 20.5, -0.5}, {4, 1, -3});
    Run(120);
    for (const size_t Body : {Sleeper, Walker, Thrown}) {
        const auto [X, Y, Z] = Engine->Centre(Body);
        EXPECT_TRUE(Z < -8 && World.Query().IsHole({X, Y})) << "body " << Body << " at " << X << ", " << Y << ", " << Z;
    }
}

TEST_F(Physics, ACaveBelowTheSolidDepthIsLeftAlone) {
    Engine = MakeEngine({.DepthMetres = 2});
    const size_t InTheCave = Drop(EBody::Ball, 20, 20, -4), InTheRoof = Drop(EBody::Ball, 30, 20, -1);
    Run(200);
    EXPECT_LT(Clearance(InTheCave), -20);
    EXPECT_TRUE(Stands(InTheRoof));
}

TEST_F(Physics, NothingSnagsOnInnerEdges) {
    World = Support::MakeWorld({0, 0, 250, 512, 512}, [](int32_t X, int32_t) { return -10 * X; });
    const size_t Puck = Engine->Add(EBody::Puck, {10, 10, HeightAt(10, 10) + 0.32}, {5, 3, -0.2});
    Run(30);
    for (int Frame = 30; Frame < 600; ++Frame) {
        Run(1);
        ASSERT_NEAR(Clearance(Puck), 0.3, 0.03) << "frame " << Frame;
    }
    // Ten seconds on a slope of 4%.
    EXPECT_NEAR(Engine->Centre(Puck).X, 10 + 50 + 9.81 * 0.04 * 50, 0.7);
    EXPECT_NEAR(Engine->Centre(Puck).Y, 40, 0.7);
}

TEST_F(Physics, AClassGivesItsMaterial) {
    Apply(World, SetClass(30, 80, 25, kIce));
    const size_t OnSoil = Engine->Add(EBody::Crate, {20, 20, 0.31}, {3, 0, 0});
    const size_t OnIce = Engine->Add(EBody::Crate, {20, 80, 0.31}, {3, 0, 0});
    Run(180);
    EXPECT_LT(Engine->Centre(OnSoil).X, 22);
    EXPECT_GT(Engine->Centre(OnIce).X, 27);
}

TEST_F(Physics, ACharacterAndATruckCrossHillsFarFromTheMapsOrigin) {
    const double X = 900'000, Y = -700'000;
    World = Support::MakeWorld({int32_t(X * 1000), int32_t(Y * 1000), 500, 256, 256}, [](int32_t U, int32_t V) {
        return 4'000'000 + int32_t(900 * std::sin(U * 0.09) * std::cos(V * 0.07));
    });
    Engine = MakeEngine({.Origin = {X, Y, 4000}});
    const size_t Walker = Drop(EBody::Character, X + 20, Y + 20), Truck = Drop(EBody::Truck, X + 20, Y + 60);
    Engine->HeadFor(Walker, {X + 120, Y + 45});
    Engine->HeadFor(Truck, {X + 120, Y + 90});
    Run(900);
    EXPECT_TRUE(Stands(Walker));
    EXPECT_TRUE(Stands(Truck));
    EXPECT_GT(Engine->Centre(Walker).X, X + 45);
    EXPECT_GT(Engine->Centre(Truck).X, X + 60);
}

TEST_F(Physics, RaysAndCastsAgreeWithTheSnapshot) {
    FDice Dice(4);
    World = QuerySupport::WorldOf({-30'000, 7'000, 500, 301, 170}, QuerySupport::Hills_mm);
    QuerySupport::EditAtRandom(World, Dice, 200, /*bHoles=*/false);
    Run(1);
    const FGroundQuery Query = World.Query();
    int Hits = 0, Apart = 0;
    for (int Index = 0; Index < 4000; ++Index) {
        const auto [X, Y] = QuerySupport::PlaceOf(Query.Grid(), Dice.Between(50, 250), Dice.Between(50, 120));
        const double Turn = Dice.Between(0, 6.28), Dip = Dice.Between(0, 1.57), Radius = Index % 2 == 0 ? 0 : 0.4;
        const FWorldXYZ From{X, Y, HeightAt(X, Y) + Dice.Between(2, 9)};
        const FWorldXYZ Way{std::cos(Turn) * std::cos(Dip), std::sin(Turn) * std::cos(Dip), -std::sin(Dip)};
        FGroundHit Ours;
        bool bInside = false;
        const bool bHit = Query.SweepSphere(From, Way, 20, Radius, Ours, &bInside);
        const std::optional<FEngineHit> Theirs = Engine->Cast(From, Way, 20, Radius);
        if (bInside) {
            continue;
        }
        Hits += int{bHit};
        bool bSame = bHit == Theirs.has_value() && (!Theirs || std::abs(Theirs->Distance - Ours.Distance) < 0.02);
        if (bSame && Theirs && Radius == 0) {
            uint8_t Class = 0;
            Query.ClassAt({Ours.Position.X, Ours.Position.Y}, Class);
            const auto [NX, NY, NZ] = Theirs->Normal;
            bSame = Class == Theirs->Class && NX * Ours.Normal.X + NY * Ours.Normal.Y + NZ * Ours.Normal.Z > 0.9999;
        }
        Apart += int{!bSame};
    }
    EXPECT_GT(Hits, 3000);
    // The engines work in floats, so a graze may go either way.
    EXPECT_LE(Apart, 20);
}

TEST_F(Physics, BodiesFollowStreamedGroundAsItRefinesAndCoarsens) {
    // Terraces 16 m wide, which the coarsest level sees as level ground at 0.
    Support::FArchive Archive(Support::MakeWorld(Support::GridOf(2048, 256), [](int32_t X, int32_t) {
        return X % 32 >= 8 && X % 32 <= 24 ? (X / 32 % 2 == 0 ? 3000 : -3000) : 0;
    }));
    World = Archive.Open();
    const size_t Bodies[] = {Drop(EBody::Crate, 80, 100), Drop(EBody::Crate, 112, 100),
                             Drop(EBody::Character, 80, 120)};
    for (const auto& [Player, Height] : {std::pair{FWorldXY{100, 100}, 3}, std::pair{FWorldXY{2000, 100}, 0}}) {
        Run(400);
        ASSERT_EQ(World.Stream(&Player, 1, {32}), ETerrainStatus::Ok);
        ASSERT_EQ(HeightAt(80, 100), Height);
        Run(400);
        for (const size_t Body : Bodies) {
            EXPECT_TRUE(Stands(Body));
        }
    }
}

/// A valley of 128 m on 1 m cells, inside a wall. Its floor is the Pyrenees, scaled down, if the real maps are there.
FTerrainWorld Valley() {
    const std::vector<FTerrainWorld> Real = QuerySupport::RealWorlds();
    std::printf("The valley is %s ground.\n", Real.empty() ? "made-up" : "real");
    const auto Floor_mm = [&](int32_t X, int32_t Y) {
        return Real.empty() ? QuerySupport::Hills_mm(X, Y) / 4 : Support::PostAt(Real[0], 500 + X, 600 + Y) / 14;
    };
    return Support::MakeWorld(Support::GridOf(160, 160), [&](int32_t X, int32_t Y) {
        return Floor_mm(X, Y) + 4000 * std::max(0, std::max(std::abs(X - 80), std::abs(Y - 80)) - 64);
    });
}

TEST_F(Physics, TwoHundredBodiesStayOnGroundThatIsDugAndHeapedForTenThousandFrames) {
    FDice Dice(9);
    World = Valley();
    const size_t Walker = Drop(EBody::Character, 70, 22), Truck = Drop(EBody::Truck, 90, 22, 2.5);
    for (int Index = 0; Index < 200; ++Index) {
        Drop(kEveryKind[Index % 3], 25 + 5.5 * (Index % 20), 30 + 10 * std::floor(Index / 20.0));
    }
    const size_t Count = 202;
    std::vector<int> FramesUnder(Count);
    for (int Frame = 0; Frame < 10'000; ++Frame) {
        // Small steps near a body each frame, and now and then a dump or a pit right on one.
        const FWorldXYZ At = Engine->Centre(size_t(Dice.UpTo(Count - 1)));
        const bool bLarge = Frame % 50 == 0;
        const double Stray = bLarge ? 0 : 3, Most_mm = bLarge ? 2500 : 100;
        Apply(World, Raise(At.X + Dice.Between(-Stray, Stray), At.Y + Dice.Between(-Stray, Stray), Dice.Between(3, 7),
                           int32_t(Dice.Between(-Most_mm, Most_mm))));
        if (Frame % 600 == 0) {
            Engine->HeadFor(Walker, {Dice.Between(30, 130), Dice.Between(30, 130)});
            Engine->HeadFor(Truck, {Dice.Between(30, 130), Dice.Between(30, 130)});
        }
        Run(1);
        for (size_t Body = 0; Body < Count; ++Body) {
            FramesUnder[Body] = Clearance(Body) > 0 ? 0 : FramesUnder[Body] + 1;
            ASSERT_LT(FramesUnder[Body], 120) << "body " << Body << " is lost at frame " << Frame;
        }
    }

    Run(600);
    const FGroundQuery Query = World.Query();
    for (size_t Body = 0; Body < Count; ++Body) {
        const FWorldXYZ At = Engine->Centre(Body);
        FGroundContact Contact;
        bool bIsHeld = Query.Contact(GroundSphere(Body == Truck ? 2.5 : Body == Walker ? 1.1 : 0.6), At, Contact);
        for (size_t Other = 0; Other < Count; ++Other) {
            const auto [X, Y, Z] = Engine->Centre(Other);
            bIsHeld |=
                Z < At.Z && std::hypot(X - At.X, Y - At.Y, Z - At.Z) < (Other == Truck                      ? 3
                                                                        : Body == Walker || Other == Walker ? 1.5
                                                                                                            : 1.1);
        }
        EXPECT_GT(Clearance(Body), 0.1) << "body " << Body << " is under the ground";
        EXPECT_TRUE(bIsHeld) << "body " << Body << " hangs " << Clearance(Body) << " m up";
    }

    // A shaft in the floor of a new pit, and a ball dropped on it.
    FSculptCommand Level = Hard(Support::Brush(EBrushKind::Flatten, 8.5, 80.5, 3, 100'000));
    Level.Target_mm = int32_t(HeightAt(8.5, 80.5) * 1000);
    Apply(World, Level);
    Apply(World, SetClass(8.5, 80.5, 0.4, kHoleClass));
    const size_t Ball = Engine->Add(EBody::Ball, {8.5, 80.5, Level.Target_mm / 1000.0 + 1}, {});
    Run(120);
    EXPECT_LT(Engine->Centre(Ball).Z, Level.Target_mm / 1000.0 - 10);
}

} // namespace
