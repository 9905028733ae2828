// The ground in Jolt Physics 5: a static body whose shape reads a snapshot. docs/physics.md shows its use.
// Stability: Experimental. A minor version may change it, with a line in the changelog.
#pragma once

#include "../GroundSolid.h"

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

// And the soft body helper needs this one.
#include <Jolt/Physics/Collision/Shape/ScaleHelpers.h>

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastConvexVsTriangles.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CastSphereVsTriangles.h>
#include <Jolt/Physics/Collision/CollideConvexVsTriangles.h>
#include <Jolt/Physics/Collision/CollidePointResult.h>
#include <Jolt/Physics/Collision/CollideSoftBodyVertexIterator.h>
#include <Jolt/Physics/Collision/CollideSoftBodyVerticesVsTriangles.h>
#include <Jolt/Physics/Collision/CollideSphereVsTriangles.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/PhysicsMaterial.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <new>

/// How the ground appears in Jolt.
struct FJoltGroundOptions {
    /// Jolt's own frame: metres, right-handed, with Y up.
    FGroundSolidOptions Solid{{{}, 1, EHostUp::Y, true}};
    /// What `GetMaterial` gives for each class. Null is Jolt's default material.
    JPH::PhysicsMaterialRefC Materials[kGroundClasses];
    /// The body's.
    float Friction = 0.8F;
    /// Choose another if the game has a shape of its own under this one.
    JPH::EShapeSubType SubType = JPH::EShapeSubType::User1;
};

/// One snapshot as a shape, which never changes. Its body is static, and it is neither scaled nor part of a compound.
class FJoltGroundShape final : public JPH::Shape {
public:
    FJoltGroundShape(const FGroundQuery& Ground, const FJoltGroundOptions& InOptions)
        : Shape(JPH::EShapeType::User1, InOptions.SubType), Options(InOptions), Solid(Ground, InOptions.Solid) {
        Checked = Solid.Bounds(Bounds);
    }

    /// Tells Jolt how convex shapes meet this one. Call it after `JPH::RegisterTypes`.
    static void Register(JPH::EShapeSubType Own) {
        using FDispatch = JPH::CollisionDispatch;
        for (const JPH::EShapeSubType Convex : JPH::sConvexSubShapeTypes) {
            const bool bSphere = Convex == JPH::EShapeSubType::Sphere;
            FDispatch::sRegisterCollideShape(Convex, Own,
                                             bSphere ? Collide<JPH::CollideSphereVsTriangles, JPH::SphereShape>
                                                     : Collide<JPH::CollideConvexVsTriangles, JPH::ConvexShape>);
            FDispatch::sRegisterCastShape(
                Convex, Own, bSphere ? Cast<JPH::CastSphereVsTriangles> : Cast<JPH::CastConvexVsTriangles>);
            FDispatch::sRegisterCollideShape(Own, Convex, FDispatch::sReversedCollideShape);
            FDispatch::sRegisterCastShape(Own, Convex, FDispatch::sReversedCastShape);
        }
    }

    /// The ground's class at a hit or a contact.
    static uint8_t ClassOf(const JPH::SubShapeID& Id) { return ClassOfTriangle(Id.GetValue()); }

    bool MustBeStatic() const override { return true; }
    JPH::AABox GetLocalBounds() const override { return ToJolt(Bounds); }
    JPH::uint GetSubShapeIDBitsRecursive() const override { return 32; }
    float GetInnerRadius() const override { return 0; }
    float GetVolume() const override { return 0; }
    JPH::MassProperties GetMassProperties() const override { return {}; }
    Stats GetStats() const override { return {sizeof(*this), 0}; }
    bool IsValidScale(JPH::Vec3Arg Scale) const override { return Scale == JPH::Vec3::sReplicate(1); }
    JPH::Vec3 MakeScaleValid(JPH::Vec3Arg /*Scale*/) const override { return JPH::Vec3::sReplicate(1); }

    const JPH::PhysicsMaterial* GetMaterial(const JPH::SubShapeID& Id) const override { return Material(ClassOf(Id)); }

    JPH::Vec3 GetSurfaceNormal(const JPH::SubShapeID& Id, JPH::Vec3Arg Position) const override {
        const FWorldXYZ Beside = FromJolt(Position);
        FGroundTriangle Triangle;
        return Solid.Triangle(Id.GetValue(), &Beside, Triangle) ? NormalOf(Triangle) : Up();
    }

    void GetSupportingFace(const JPH::SubShapeID& Id, JPH::Vec3Arg /*Direction*/, JPH::Vec3Arg /*Scale*/,
                           JPH::Mat44Arg Transform, SupportingFace& Out) const override {
        // Jolt takes no face for a contact at one point.
        if (FGroundTriangle Triangle; Solid.Triangle(Id.GetValue(), nullptr, Triangle) && Triangle.Half < 2) {
            for (int Index = 0; Index < 3; ++Index) {
                Out.push_back(Transform * Corner(Triangle, Index));
            }
        }
    }

    void GetSubmergedVolume(JPH::Mat44Arg /*Transform*/, JPH::Vec3Arg /*Scale*/, const JPH::Plane& /*Surface*/,
                            float& OutTotal, float& OutSubmerged,
                            JPH::Vec3& OutCentre JPH_IF_DEBUG_RENDERER(, JPH::RVec3Arg /*Offset*/)) const override {
        OutTotal = OutSubmerged = 0;
        OutCentre = JPH::Vec3::sZero();
    }

#ifdef JPH_DEBUG_RENDERER
    /// A whole map is too much to draw, and the game draws the same triangles.
    void Draw(JPH::DebugRenderer* /*Renderer*/, JPH::RMat44Arg /*Transform*/, JPH::Vec3Arg /*Scale*/,
              JPH::ColorArg /*Colour*/, bool /*bMaterialColours*/, bool /*bWireframe*/) const override {}
#endif

    bool CastRay(const JPH::RayCast& Ray, const JPH::SubShapeIDCreator& Parent,
                 JPH::RayCastResult& Hit) const override {
        const float Share = JPH::min(Hit.mFraction, 1.0F);
        FGroundSolidHit Found;
        if (!Solid.Raycast(FromJolt(Ray.mOrigin), FromJolt(Ray.mDirection * Share), Found) ||
            float(Found.Fraction) * Share >= Hit.mFraction) {
            return false;
        }
        Hit.mFraction = float(Found.Fraction) * Share;
        Hit.mSubShapeID2 = IdOf(Parent, Found.Id);
        return true;
    }

    /// Like a convex shape, a solid gives a ray one hit.
    void CastRay(const JPH::RayCast& Ray, const JPH::RayCastSettings& /*Settings*/,
                 const JPH::SubShapeIDCreator& Parent, JPH::CastRayCollector& Collector,
                 const JPH::ShapeFilter& Filter = {}) const override {
        JPH::RayCastResult Hit;
        Hit.mFraction = Collector.GetEarlyOutFraction();
        Hit.mBodyID = JPH::TransformedShape::sGetBodyID(Collector.GetContext());
        if (Filter.ShouldCollide(this, Parent.GetID()) && CastRay(Ray, Parent, Hit)) {
            Collector.AddHit(Hit);
        }
    }

    void CollidePoint(JPH::Vec3Arg Point, const JPH::SubShapeIDCreator& Parent, JPH::CollidePointCollector& Collector,
                      const JPH::ShapeFilter& Filter = {}) const override {
        if (FGroundTriangle Over; Filter.ShouldCollide(this, Parent.GetID()) && Solid.Cover(FromJolt(Point), Over)) {
            Collector.AddHit({JPH::TransformedShape::sGetBodyID(Collector.GetContext()), IdOf(Parent, Over.Id)});
        }
    }

    void CollideSoftBodyVertices(JPH::Mat44Arg Transform, JPH::Vec3Arg Scale,
                                 const JPH::CollideSoftBodyVertexIterator& Vertices, JPH::uint Count,
                                 int ShapeIndex) const override {
        JPH::CollideSoftBodyVerticesVsTriangles Collider(Transform, Scale);
        for (JPH::CollideSoftBodyVertexIterator Vertex = Vertices, End = Vertices + int(Count); Vertex != End;
             ++Vertex) {
            if (Vertex.GetInvMass() == 0) {
                continue;
            }
            Collider.StartVertex(Vertex);
            const JPH::Vec3 At = Collider.mLocalPosition;
            if (FGroundTriangle Over; Solid.Cover(FromJolt(At), Over)) {
                const auto Plane = JPH::Plane::sFromPointAndNormal(Corner(Over, 0), NormalOf(Over));
                if (Vertex.UpdatePenetration(-Plane.SignedDistance(At))) {
                    Vertex.SetCollision(Plane.GetTransformed(Transform), ShapeIndex);
                }
                continue;
            }
            // A vertex that falls further in one step is found under its cover in the next.
            Solid.VisitTriangles(
                FromJolt({At, float(Options.Solid.Frame.UnitsPerMetre) / 2}), {}, [&](const FGroundTriangle& Triangle) {
                    Collider.ProcessTriangle(Corner(Triangle, 0), Corner(Triangle, 1), Corner(Triangle, 2));
                    return 1.0;
                });
            Collider.FinishVertex(Vertex, ShapeIndex);
        }
    }

    void GetTrianglesStart(GetTrianglesContext& Context, const JPH::AABox& Box, JPH::Vec3Arg Position,
                           JPH::QuatArg Rotation, JPH::Vec3Arg /*Scale*/) const override {
        static_assert(sizeof(FListing) <= sizeof(GetTrianglesContext));
        const JPH::Mat44 Transform = JPH::Mat44::sRotationTranslation(Rotation, Position);
        const JPH::AABox Local = Box.Transformed(Transform.InversedRotationTranslation()).Intersect(GetLocalBounds());
        FListing& Listing = *new (&Context) FListing{Transform, FromJolt(Local), {}, {}, {}};
        for (int Along = 0; Along < 2 && Local.IsValid(); ++Along) {
            const auto Block = [&](double At) { return int((At - Bounds.Min[Axis(Along)]) / (4 * CellSize())); };
            Listing.First[Along] = Listing.Next[Along] = Block(Listing.Box.Min[Axis(Along)]);
            Listing.End[Along] = Block(Listing.Box.Max[Axis(Along)]) + 1;
        }
    }

    /// Lists the surface 4 x 4 cells at a time, whose 32 triangles are the fewest that Jolt lets a caller ask for.
    int GetTrianglesNext(GetTrianglesContext& Context, int /*Most*/, JPH::Float3* Out,
                         const JPH::PhysicsMaterial** OutMaterials = nullptr) const override {
        FListing& Listing = *std::launder(reinterpret_cast<FListing*>(&Context));
        FGroundTriangle Found[32];
        size_t Count = 0;
        while (Count == 0 && Listing.Next[1] < Listing.End[1]) {
            FHostBox Block = Listing.Box;
            for (int Along = 0; Along < 2; ++Along) {
                Block.Min[Axis(Along)] = Bounds.Min[Axis(Along)] + (4 * Listing.Next[Along] + 0.5) * CellSize();
                Block.Max[Axis(Along)] = Block.Min[Axis(Along)] + 3 * CellSize();
            }
            Count = Solid.Query().TrianglesIn(Options.Solid.Frame, Block, Found, 32);
            if (++Listing.Next[0] == Listing.End[0]) {
                Listing.Next[0] = Listing.First[0];
                ++Listing.Next[1];
            }
        }
        for (size_t Nth = 0; Nth < Count; ++Nth) {
            for (int Index = 0; Index < 3; ++Index) {
                (Listing.Transform * Corner(Found[Nth], Index)).StoreFloat3(Out++);
            }
            if (OutMaterials != nullptr) {
                OutMaterials[Nth] = Material(Found[Nth].Class);
            }
        }
        return int(Count);
    }

private:
    friend class FJoltGround;

    struct FListing {
        JPH::Mat44 Transform;
        FHostBox Box;
        int First[2], Next[2], End[2];
    };

    static FWorldXYZ FromJolt(JPH::Vec3Arg At) { return {At.GetX(), At.GetY(), At.GetZ()}; }

    static FHostBox FromJolt(const JPH::AABox& Box) {
        return {{Box.mMin[0], Box.mMin[1], Box.mMin[2]}, {Box.mMax[0], Box.mMax[1], Box.mMax[2]}};
    }

    static JPH::AABox ToJolt(const FHostBox& Box) {
        return {JPH::Vec3(float(Box.Min[0]), float(Box.Min[1]), float(Box.Min[2])),
                JPH::Vec3(float(Box.Max[0]), float(Box.Max[1]), float(Box.Max[2]))};
    }

    static JPH::Vec3 Corner(const FGroundTriangle& Triangle, int Index) {
        const float* At = Triangle.Vertices + ptrdiff_t{3} * Index;
        return {At[0], At[1], At[2]};
    }

    static JPH::Vec3 NormalOf(const FGroundTriangle& Triangle) {
        const JPH::Vec3 First = Corner(Triangle, 0);
        return (Corner(Triangle, 1) - First).Cross(Corner(Triangle, 2) - First).NormalizedOr(JPH::Vec3::sAxisY());
    }

    static JPH::SubShapeID IdOf(const JPH::SubShapeIDCreator& Parent, uint32_t Id) {
        return Parent.PushID(Id & 0xFFFFU, 16).PushID(Id >> 16U, 16).GetID();
    }

    /// The contact that lifts a shape whose centre is inside the solid. Jolt's own tests ignore triangles from below.
    bool Lift(const JPH::Shape& Shape1, JPH::Vec3Arg Scale, JPH::Mat44Arg ToLocal, JPH::Mat44Arg ToWorld,
              const JPH::SubShapeIDCreator& Parent, JPH::CollideShapeResult& Out) const {
        FGroundTriangle Over;
        if (!Solid.Cover(FromJolt(ToLocal.GetTranslation()), Over)) {
            return false;
        }
        JPH::ConvexShape::SupportBuffer Room;
        const JPH::Vec3 Normal = NormalOf(Over);
        const auto* Support = static_cast<const JPH::ConvexShape&>(Shape1).GetSupportFunction(
            JPH::ConvexShape::ESupportMode::IncludeConvexRadius, Room, Scale);
        const JPH::Vec3 Lowest = ToLocal * Support->GetSupport(ToLocal.Multiply3x3Transposed(-Normal));
        Out.mPenetrationDepth = (Corner(Over, 0) - Lowest).Dot(Normal);
        Out.mPenetrationAxis = ToWorld.Multiply3x3(-Normal);
        Out.mContactPointOn1 = ToWorld * Lowest;
        Out.mContactPointOn2 = ToWorld * (Lowest + Out.mPenetrationDepth * Normal);
        Out.mSubShapeID2 = IdOf(Parent, Over.Id);
        return true;
    }

    template <typename TCollider, typename TShape>
    static void Collide(const JPH::Shape* Shape1, const JPH::Shape* Shape2, JPH::Vec3Arg Scale1, JPH::Vec3Arg Scale2,
                        JPH::Mat44Arg Transform1, JPH::Mat44Arg Transform2, const JPH::SubShapeIDCreator& Parent1,
                        const JPH::SubShapeIDCreator& Parent2, const JPH::CollideShapeSettings& Settings,
                        JPH::CollideShapeCollector& Collector, const JPH::ShapeFilter& /*Filter*/) {
        const auto& Ground = static_cast<const FJoltGroundShape&>(*Shape2);
        const JPH::Mat44 ToLocal = Transform2.InversedRotationTranslation() * Transform1;
        if (JPH::CollideShapeResult Contact; Ground.Lift(*Shape1, Scale1, ToLocal, Transform2, Parent2, Contact)) {
            Contact.mSubShapeID1 = Parent1.GetID();
            Contact.mBodyID2 = JPH::TransformedShape::sGetBodyID(Collector.GetContext());
            if (Contact.GetEarlyOutFraction() < Collector.GetEarlyOutFraction()) {
                Collector.AddHit(Contact);
            }
            return;
        }
        JPH::AABox Box = Shape1->GetWorldSpaceBounds(ToLocal, Scale1);
        Box.ExpandBy(JPH::Vec3::sReplicate(Settings.mMaxSeparationDistance));
        TCollider Collider(static_cast<const TShape*>(Shape1), Scale1, Scale2, Transform1, Transform2, Parent1.GetID(),
                           Settings, Collector);
        Ground.Solid.VisitTriangles(FromJolt(Box), {}, [&](const FGroundTriangle& Triangle) {
            Collider.Collide(Corner(Triangle, 0), Corner(Triangle, 1), Corner(Triangle, 2), Triangle.RealEdges,
                             IdOf(Parent2, Triangle.Id));
            return Collector.ShouldEarlyOut() ? -1.0 : 1.0;
        });
    }

    template <typename TCaster>
    static void Cast(const JPH::ShapeCast& Path, const JPH::ShapeCastSettings& Settings, const JPH::Shape* Shape2,
                     JPH::Vec3Arg Scale2, const JPH::ShapeFilter& /*Filter*/, JPH::Mat44Arg Transform2,
                     const JPH::SubShapeIDCreator& Parent1, const JPH::SubShapeIDCreator& Parent2,
                     JPH::CastShapeCollector& Collector) {
        const auto& Ground = static_cast<const FJoltGroundShape&>(*Shape2);
        if (JPH::ShapeCastResult Hit;
            Ground.Lift(*Path.mShape, Path.mScale, Path.mCenterOfMassStart, Transform2, Parent2, Hit)) {
            Hit.mFraction = 0;
            Hit.mIsBackFaceHit = Hit.mPenetrationAxis.Dot(Transform2.Multiply3x3(Path.mDirection)) < 0;
            Hit.mSubShapeID1 = Parent1.GetID();
            Hit.mBodyID2 = JPH::TransformedShape::sGetBodyID(Collector.GetContext());
            const bool bWanted =
                !Hit.mIsBackFaceHit || Settings.mBackFaceModeTriangles == JPH::EBackFaceMode::CollideWithBackFaces;
            if (bWanted && Hit.GetEarlyOutFraction() < Collector.GetEarlyOutFraction()) {
                Collector.AddHit(Hit);
            }
            return;
        }
        TCaster Caster(Path, Settings, Scale2, Transform2, Parent1, Collector);
        Ground.Solid.VisitTriangles(
            FromJolt(Path.mShapeWorldBounds), FromJolt(Path.mDirection), [&](const FGroundTriangle& Triangle) {
                Caster.Cast(Corner(Triangle, 0), Corner(Triangle, 1), Corner(Triangle, 2), Triangle.RealEdges,
                            IdOf(Parent2, Triangle.Id));
                return Collector.ShouldEarlyOut() ? -1.0 : double(Collector.GetPositiveEarlyOutFraction());
            });
    }

    const JPH::PhysicsMaterial* Material(uint8_t Class) const {
        return Options.Materials[Class] != nullptr ? Options.Materials[Class] : JPH::PhysicsMaterial::sDefault;
    }

    JPH::Vec3 Up() const { return Options.Solid.Frame.Up == EHostUp::Y ? JPH::Vec3::sAxisY() : JPH::Vec3::sAxisZ(); }
    /// The first or the second of the level axes.
    int Axis(int Along) const { return Options.Solid.Frame.Up == EHostUp::Y ? 2 * Along : Along; }
    double CellSize() const { return Solid.Query().Grid().Spacing_mm * Options.Solid.Frame.UnitsPerMetre / 1000; }

    FJoltGroundOptions Options;
    FGroundSolid Solid;
    FHostBox Bounds;
    ETerrainStatus Checked;
};

/// The ground's body in a `PhysicsSystem`, which must outlive it.
class FJoltGround {
public:
    /// `Layer` is the game's layer for what never moves. There is no ground until the first `Follow`.
    FJoltGround(JPH::PhysicsSystem& InPhysics, JPH::ObjectLayer InLayer, const FJoltGroundOptions& InOptions = {})
        : Physics(InPhysics), Options(InOptions), Layer(InLayer) {
        FJoltGroundShape::Register(Options.SubType);
    }

    FJoltGround(const FJoltGround&) = delete;
    FJoltGround& operator=(const FJoltGround&) = delete;

    ~FJoltGround() {
        if (!Id.IsInvalid()) {
            Physics.GetBodyInterface().RemoveBody(Id);
            Physics.GetBodyInterface().DestroyBody(Id);
        }
    }

    /// Shows Jolt a snapshot, drops stale contacts, and wakes the bodies on ground that changed. Call it each frame,
    /// outside `Update`. Other threads may be querying Jolt. It is `TooLarge` if Jolt has no room for one more body.
    ETerrainStatus Follow(const FGroundQuery& Ground) {
        if (Ground.Native() != nullptr && Ground.Native() == Shown.Native()) {
            return ETerrainStatus::Ok;
        }
        const JPH::RefConst<FJoltGroundShape> Shape = new FJoltGroundShape(Ground, Options);
        if (Shape->Checked != ETerrainStatus::Ok) {
            return Shape->Checked;
        }
        JPH::BodyInterface& Bodies = Physics.GetBodyInterface();
        if (Id.IsInvalid()) {
            JPH::BodyCreationSettings Settings(Shape, JPH::RVec3::sZero(), JPH::Quat::sIdentity(),
                                               JPH::EMotionType::Static, Layer);
            Settings.mFriction = Options.Friction;
            Id = Bodies.CreateAndAddBody(Settings, JPH::EActivation::DontActivate);
            if (Id.IsInvalid()) {
                return ETerrainStatus::TooLarge;
            }
        } else {
            // This also drops the body's cached contacts.
            Bodies.SetShape(Id, Shape, false, JPH::EActivation::DontActivate);
        }
        FWaker Waker(*this, Shape->Solid);
        Shape->Solid.VisitChanges(Shown, [&](const FHostBox& Box) {
            Physics.GetBroadPhaseQuery().CollideAABox(FJoltGroundShape::ToJolt(Box), Waker,
                                                      Physics.GetDefaultBroadPhaseLayerFilter(Layer),
                                                      Physics.GetDefaultLayerFilter(Layer));
        });
        Bodies.ActivateBodies(Sleepers.data(), int(Sleepers.size()));
        Sleepers.clear();
        Shown = Ground;
        return ETerrainStatus::Ok;
    }

    /// Invalid until the first `Follow`.
    JPH::BodyID Body() const { return Id; }

private:
    /// Lists the sleeping bodies that stand on a change.
    struct FWaker : JPH::CollideShapeBodyCollector {
        FWaker(FJoltGround& InOwner, const FGroundSolid& InSolid) : Owner(InOwner), Solid(InSolid) {}

        void AddHit(const JPH::BodyID& Hit) override {
            // A broad phase query may not take a body's lock. Jolt keeps the body alive until the query ends.
            const JPH::Body* Found = Owner.Physics.GetBodyLockInterfaceNoLock().TryGetBody(Hit);
            if (Found != nullptr && Found->IsDynamic() && !Found->IsActive() &&
                Solid.DiffersUnder(Owner.Shown, FJoltGroundShape::FromJolt(Found->GetWorldSpaceBounds()))) {
                Owner.Sleepers.push_back(Hit);
            }
        }

        FJoltGround& Owner;
        const FGroundSolid& Solid;
    };

    JPH::PhysicsSystem& Physics;
    FJoltGroundOptions Options;
    JPH::ObjectLayer Layer;
    JPH::BodyID Id;
    FGroundQuery Shown;
    JPH::Array<JPH::BodyID> Sleepers;
};
