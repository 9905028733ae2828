// A frame of physics under 64 diggers: our shape, beside Jolt's heightfield and `SetHeights`.
#include "QueryScenes.h"

#ifdef ORRERY_HAS_JOLT

#include "../../cpp_tests/physics/jolt/JoltWorld.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>

namespace {

constexpr int kDiggers = 64, kBodies = 200;
/// `SetHeights` is right only if the blocks along a side are a power of two.
constexpr uint32_t kPosts = 1024;

/// Diggers work round the first 64 bodies. Half of the bodies never sleep.
class FSite : FJoltWorld {
public:
    FSite(const FScene& Scene, bool bOurs) : World(Scene.Ground.MakeWorld()), Spacing_mm(Scene.Ground.Grid.Spacing_mm) {
        if (bOurs) {
            Require(Ours.emplace(Physics, kStill).Follow(World->Query()), "Follow");
        } else {
            AddHeightfield(Scene.Query);
        }
        const JPH::Ref<JPH::Shape> Shapes[] = {new JPH::SphereShape(0.4F), new JPH::CapsuleShape(0.3F, 0.3F),
                                               new JPH::BoxShape(JPH::Vec3::sReplicate(0.4F))};
        std::mt19937 Random(3);
        std::uniform_real_distribution<double> Inland(20, kPosts * (Spacing_mm / 1000.0) - 20);
        for (int Index = 0; Index < kBodies; ++Index) {
            const auto [X, Y, Z] = Scene.Above({Inland(Random), Inland(Random)}, 0.7);
            JPH::BodyCreationSettings Settings(Shapes[Index % 3], JPH::RVec3(float(X), float(Z), float(Y)),
                                               JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, kMoving);
            Settings.mAllowSleeping = Index >= kBodies / 2;
            // Both sides then keep their bodies in the same places, however long each runs.
            Settings.mLinearDamping = Settings.mAngularDamping = 59;
            Settings.mFriction = 1;
            Physics.GetBodyInterface().CreateAndAddBody(Settings, JPH::EActivation::Activate);
            Places.push_back({X, Y});
        }
        Physics.OptimizeBroadPhase();
        for (uint64_t Frame = 0; Frame < 300; ++Frame) {
            Dig(Frame), KeepInStep(), Step();
        }
    }

    void Dig(uint64_t Frame) {
        for (int Index = 0; Index < kDiggers; ++Index) {
            FSculptCommand& Command = Digs[Index];
            Command.Stroke = Index + 1;
            Command.CentreX_mm = ToMillimetres(Places[Index].X + 1);
            Command.CentreY_mm = ToMillimetres(Places[Index].Y);
            Command.Radius_mm = 4000;
            Command.Strength_mm = Frame / 16 % 2 == 0 ? -2 : 2;
            Require(World->ApplyBrush(Command), "ApplyBrush");
        }
    }

    void KeepInStep() {
        const FGroundQuery Query = World->Query();
        if (Ours) {
            return Require(Ours->Follow(Query), "Follow");
        }
        for (const FSculptCommand& Command : Digs) {
            // The fewest whole blocks that hold the posts under the brush.
            const uint32_t Block = Field->GetBlockSize();
            const auto First = [&](int32_t At_mm) {
                return ((At_mm - Command.Radius_mm) / Spacing_mm + 1) / Block * Block;
            };
            const auto Count = [&](int32_t At_mm) {
                return ((At_mm + Command.Radius_mm) / Spacing_mm / Block + 1) * Block - First(At_mm);
            };
            const FGroundRect Posts{int32_t(First(Command.CentreX_mm)), int32_t(First(Command.CentreY_mm)),
                                    Count(Command.CentreX_mm), Count(Command.CentreY_mm)};
            Require(Query.CopyHeightsMetres(Posts, Metres.data()), "CopyHeightsMetres");
            Field->SetHeights(Posts.X, Posts.Y, Posts.Width, Posts.Height, Metres.data(), Posts.Width, Scratch);
            const JPH::Vec3 Centre(float(Command.CentreX_mm) / 1000, 0, float(Command.CentreY_mm) / 1000),
                Half(4, 1e5F, 4);
            Physics.GetBodyInterface().ActivateBodiesInAABox({Centre - Half, Centre + Half},
                                                             Physics.GetDefaultBroadPhaseLayerFilter(kStill), {});
        }
        Physics.GetBodyInterface().NotifyShapeChanged(FieldBody, JPH::Vec3::sZero(), false,
                                                      JPH::EActivation::DontActivate);
    }

    using FJoltWorld::Step;

private:
    void AddHeightfield(const FGroundQuery& Query) {
        Metres.resize(size_t{kPosts} * kPosts);
        Require(Query.CopyHeightsMetres({0, 0, kPosts, kPosts}, Metres.data()), "CopyHeightsMetres");
        const float Spacing = float(Spacing_mm) / 1000;
        JPH::HeightFieldShapeSettings Settings(Metres.data(), JPH::Vec3::sZero(), {Spacing, 1, Spacing}, kPosts);
        Settings.mMinHeightValue = std::ranges::min(Metres) - 5;
        Settings.mMaxHeightValue = std::ranges::max(Metres) + 5;
        Field = static_cast<JPH::HeightFieldShape*>(Settings.Create().Get().GetPtr());
        JPH::BodyCreationSettings Body(Field, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Static,
                                       kStill);
        Body.mFriction = FJoltGroundOptions().Friction;
        FieldBody = Physics.GetBodyInterface().CreateAndAddBody(Body, JPH::EActivation::DontActivate);
    }

    std::shared_ptr<FTerrainWorld> World;
    uint32_t Spacing_mm;
    std::vector<FWorldXY> Places;
    FSculptCommand Digs[kDiggers];
    std::optional<FJoltGround> Ours;
    JPH::Ref<JPH::HeightFieldShape> Field;
    JPH::BodyID FieldBody;
    std::vector<float> Metres;
};

FSide KeepingInStep(const std::shared_ptr<FSite>& Site) {
    return TimedAfter([Site](uint64_t Frame) { Site->Step(), Site->Dig(Frame); },
                      [Site](uint64_t) { Site->KeepInStep(); });
}

FSide Stepping(const std::shared_ptr<FSite>& Site) {
    return TimedAfter([Site](uint64_t Frame) { Site->Dig(Frame), Site->KeepInStep(); },
                      [Site](uint64_t) { Site->Step(); });
}

const FRows Rows([] {
    for (const auto& [Job, Peer, Target, SideOf] :
         {std::tuple{"Physics, keeping in step, ", "SetHeights", 50, &KeepingInStep},
          std::tuple{"Physics, Jolt's step, ", "Jolt's heightfield", 1, &Stepping}}) {
        for (const FCollisionMap& Map : kCollisionMaps) {
            AddRow(std::string(Job) + Map.Name, Peer, Target, [Map, SideOf = SideOf] {
                const std::optional<FScene> Scene = SceneOf(Map);
                return Scene ? FSides{SideOf(std::make_shared<FSite>(*Scene, true)),
                                      SideOf(std::make_shared<FSite>(*Scene, false))}
                             : FSides{};
            });
        }
    }
});

} // namespace

#endif
