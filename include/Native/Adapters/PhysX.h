// The ground in PhysX 5: a static actor whose custom geometry reads a snapshot. docs/physics.md shows its use.
// Stability: Experimental. A minor version may change it, with a line in the changelog.
#pragma once

#include "../GroundSolid.h"

#include <PxPhysicsAPI.h>
#include <geometry/PxCustomGeometry.h>
#include <geometry/PxGjkQuery.h>
#include <geomutils/PxContactBuffer.h>

#include <algorithm>
#include <cfloat>
#include <vector>

/// How the ground appears in PhysX.
struct FPhysXGroundOptions {
    /// PhysX's usual frame: metres, right-handed, with Y up.
    FGroundSolidOptions Solid{{{}, 1, EHostUp::Y, true}};
    /// Each class's material. Null is the one given to `FPhysXGround`.
    physx::PxMaterial* Materials[kGroundClasses] = {};
    /// What the game's filter shader sees.
    physx::PxFilterData SimulationFilter;
    /// What the game's scene queries see.
    physx::PxFilterData QueryFilter;
};

namespace OrreryPhysX {

using namespace physx;

inline FWorldXYZ FromPhysX(const PxVec3& At) { return {At.x, At.y, At.z}; }

inline FHostBox FromPhysX(const PxBounds3& Box) {
    return {{Box.minimum.x, Box.minimum.y, Box.minimum.z}, {Box.maximum.x, Box.maximum.y, Box.maximum.z}};
}

inline PxBounds3 ToPhysX(const FHostBox& Box) {
    const auto Corner = [](const double* At) { return PxVec3(float(At[0]), float(At[1]), float(At[2])); };
    return {Corner(Box.Min), Corner(Box.Max)};
}

/// A triangle about a shape's centre, where floats are precise.
struct FTriangle final : PxGjkQuery::Support {
    FTriangle(const FGroundTriangle& Given, const PxVec3& Centre) : Id(Given.Id), RealEdges(Given.RealEdges) {
        for (size_t Index = 0; Index < 3; ++Index) {
            const float* From = Given.Vertices + 3 * Index;
            At[Index] = PxVec3(From[0], From[1], From[2]) - Centre;
        }
        Normal = Edge(0).cross(Edge(1)).getNormalized();
    }

    PxReal getMargin() const override { return 0; }

    PxVec3 supportLocal(const PxVec3& Way) const override {
        return *std::max_element(At, At + 3, [&](const PxVec3& A, const PxVec3& B) { return A.dot(Way) < B.dot(Way); });
    }

    PxVec3 Edge(int Index) const { return At[(Index + 1) % 3] - At[Index]; }
    float HeightOf(const PxVec3& Point) const { return (Point - At[0]).dot(Normal); }
    /// How far a point is on the inner side of an edge, seen along `Way`, times the edge's length.
    float Within(int Index, const PxVec3& Point, const PxVec3& Way) const {
        return Way.cross(Edge(Index)).dot(Point - At[Index]);
    }

    bool IsUnder(const PxVec3& Point) const {
        return Within(0, Point, Normal) >= 0 && Within(1, Point, Normal) >= 0 && Within(2, Point, Normal) >= 0;
    }

    bool IsOnRealEdge(const PxVec3& Point, float Slack) const {
        for (int Index = 0; Index < 3; ++Index) {
            if ((RealEdges >> Index & 1) != 0 && Within(Index, Point, Normal) < Slack * Edge(Index).magnitude()) {
                return true;
            }
        }
        return false;
    }

    PxVec3 At[3], Normal;
    uint32_t Id;
    uint8_t RealEdges;
};

/// A point, a segment or a convex polygon.
struct FFace {
    /// A polygon with more corners is thinned to this many.
    static constexpr PxU32 kMostCorners = 32;

    void Add(const PxVec3& Point) {
        if (Count < 2 * kMostCorners) {
            At[Count++] = Point;
        }
    }

    /// Keeps the part that is over a triangle, seen along `Way`.
    void Clip(const FTriangle& Triangle, const PxVec3& Way) {
        for (int Edge = 0; Edge < 3; ++Edge) {
            FFace Kept;
            for (PxU32 Index = 0; Index < Count; ++Index) {
                const PxVec3 &From = At[Index], &To = At[(Index + 1) % Count];
                const float Before = Triangle.Within(Edge, From, Way), After = Triangle.Within(Edge, To, Way);
                if (Before >= 0) {
                    Kept.Add(From);
                }
                if ((Before >= 0) != (After >= 0)) {
                    Kept.Add(From + (To - From) * (Before / (Before - After)));
                }
            }
            Count = Kept.Count;
            std::copy_n(Kept.At, Count, At);
        }
    }

    PxVec3 At[2 * kMostCorners];
    PxU32 Count = 0;
};

/// A sphere, a capsule, a box or a convex mesh, as a core and a margin round it. Its points are about its centre.
struct FConvex final : PxGjkQuery::Support {
    FConvex(const PxGeometry& Geometry, const PxTransform& Pose, float Inflation = 0)
        : Axes(Pose.q), Centre(Pose.p), Margin(Inflation) {
        switch (Geometry.getType()) {
        case PxGeometryType::eSPHERE:
            Margin += static_cast<const PxSphereGeometry&>(Geometry).radius;
            break;
        case PxGeometryType::eCAPSULE:
            Margin += static_cast<const PxCapsuleGeometry&>(Geometry).radius;
            Half.x = static_cast<const PxCapsuleGeometry&>(Geometry).halfHeight;
            break;
        case PxGeometryType::eBOX:
            Half = static_cast<const PxBoxGeometry&>(Geometry).halfExtents;
            break;
        case PxGeometryType::eCONVEXMESH: {
            Mesh = static_cast<const PxConvexMeshGeometry&>(Geometry).convexMesh;
            Axes = Axes * static_cast<const PxConvexMeshGeometry&>(Geometry).scale.toMat33();
            // A mesh's own origin may be outside it.
            float Mass = 0;
            PxMat33 Inertia;
            Mesh->getMassInformation(Mass, Inertia, MeshCentre);
            Centre += Axes * MeshCentre;
            break;
        }
        default:
            bIsKnown = false;
        }
    }

    PxReal getMargin() const override { return Margin; }

    PxVec3 supportLocal(const PxVec3& Way) const override {
        const PxVec3 Own = Axes.transformTranspose(Way);
        if (Mesh == nullptr) {
            return Axes * CornerTowards(Own);
        }
        const auto IsBehind = [&](const PxVec3& A, const PxVec3& B) { return A.dot(Own) < B.dot(Own); };
        const PxVec3* First = Mesh->getVertices();
        return Axes * (*std::max_element(First, First + Mesh->getNbVertices(), IsBehind) - MeshCentre);
    }

    /// The part of the core that looks most along `Way`.
    FFace FaceTowards(const PxVec3& Way) const {
        FFace Face;
        if (Mesh != nullptr) {
            const PxHullPolygon Polygon = PolygonTowards(Way);
            const PxU8* Corners = Mesh->getIndexBuffer() + Polygon.mIndexBase;
            for (PxU32 Index = 0; Index < Polygon.mNbVerts; Index += 1 + (Polygon.mNbVerts - 1) / FFace::kMostCorners) {
                Face.Add(Axes * (Mesh->getVertices()[Corners[Index]] - MeshCentre));
            }
        } else if (Half.y > 0) {
            const PxVec3 Own = Axes.transformTranspose(Way), Size = Own.abs();
            const PxU32 Facing = Size.x == Size.maxElement() ? 0 : Size.y > Size.z ? 1 : 2;
            PxVec3 Corner = CornerTowards(Own);
            for (PxU32 Index = 0; Index < 4; ++Index) {
                Face.Add(Axes * Corner);
                Corner[(Facing + 1 + Index % 2) % 3] *= -1;
            }
        } else {
            Face.Add(Axes * Half);
            Face.Add(Axes * -Half);
        }
        return Face;
    }

    /// In the ground's frame.
    PxBounds3 Bounds(float Beyond) const {
        PxBounds3 Box;
        for (PxU32 Axis = 0; Axis < 3; ++Axis) {
            const PxVec3 Way = PxMat33(PxIdentity)[Axis];
            Box.minimum[Axis] = Centre[Axis] + supportLocal(-Way)[Axis] - Margin - Beyond;
            Box.maximum[Axis] = Centre[Axis] + supportLocal(Way)[Axis] + Margin + Beyond;
        }
        return Box;
    }

    PxVec3 CornerTowards(const PxVec3& Own) const {
        return Half.multiply({PxSign(Own.x), PxSign(Own.y), PxSign(Own.z)});
    }

    PxHullPolygon PolygonTowards(const PxVec3& Way) const {
        const PxMat33 Inverse = Axes.getInverse();
        PxHullPolygon Best{}, Polygon{};
        float Most = -FLT_MAX;
        for (PxU32 Index = 0; Index < Mesh->getNbPolygons(); ++Index) {
            Mesh->getPolygonData(Index, Polygon);
            const PxVec3 Normal(Polygon.mPlane[0], Polygon.mPlane[1], Polygon.mPlane[2]);
            if (const float Along = Inverse.transformTranspose(Normal).getNormalized().dot(Way); Along > Most) {
                Most = Along;
                Best = Polygon;
            }
        }
        return Best;
    }

    PxMat33 Axes;
    PxVec3 Centre, Half{0}, MeshCentre{0};
    const PxConvexMesh* Mesh = nullptr;
    float Margin;
    bool bIsKnown = true;
};

/// The point is on the shape and about its centre, and the normal is out of the ground.
struct FContact {
    PxVec3 Point, Normal;
    float Gap;
    uint32_t Id;
};

/// Any number of contacts, thinned to the few that hold a body.
struct FContacts {
    static constexpr PxU32 kRoom = 64, kKept = 16;

    explicit FContacts(float InMetre) : Metre(InMetre) {}

    void Add(const FContact& Contact) {
        if (Count == kRoom) {
            Thin();
        }
        At[Count++] = Contact;
    }

    /// Puts the deepest first, and then each time the one that is least like those before it.
    void Thin() {
        if (Count == 0) {
            return;
        }
        std::swap(At[0], *std::min_element(At, At + Count, [](auto& A, auto& B) { return A.Gap < B.Gap; }));
        float Unlike[kRoom];
        std::fill_n(Unlike, Count, FLT_MAX);
        PxU32 Kept = 1;
        for (; Kept < std::min(Count, kKept); ++Kept) {
            const FContact& Last = At[Kept - 1];
            for (PxU32 Index = Kept; Index < Count; ++Index) {
                Unlike[Index] = std::min(Unlike[Index], ((At[Index].Point - Last.Point) / Metre).magnitudeSquared() +
                                                            (At[Index].Normal - Last.Normal).magnitudeSquared());
            }
            float* Most = std::max_element(Unlike + Kept, Unlike + Count);
            if (*Most < 1e-5F) {
                break;
            }
            std::swap(At[Kept], At[Most - Unlike]);
            std::swap(Unlike[Kept], *Most);
        }
        Count = Kept;
    }

    FContact At[kRoom];
    PxU32 Count = 0;
    float Metre;
};

/// The part of a solid whose classes share one material. PhysX gives a custom geometry no more than one.
class FGeometry final : public PxCustomGeometryCallbacks {
public:
    /// `InClasses` has a bit for each class.
    FGeometry(const FGroundSolid& InSolid, uint32_t InClasses) : Solid(InSolid), Classes(InClasses) {}

    PxCustomGeometryType getCustomType() const override {
        static const PxCustomGeometryType Type;
        return Type;
    }

    PxBounds3 getLocalBounds(const PxGeometry& /*Own*/) const override {
        FHostBox Box;
        Solid.Bounds(Box);
        return ToPhysX(Box);
    }

    /// Contacts are found afresh in each step, so none is ever stale.
    bool usePersistentContactManifold(const PxGeometry& /*Own*/, PxReal& /*Threshold*/) const override { return false; }
    void computeMassProperties(const PxGeometry& /*Own*/, PxMassProperties& /*Out*/) const override {}
    /// A whole map is too much to draw, and the game draws the same triangles.
    void visualize(const PxGeometry& /*Own*/, PxRenderOutput& /*Out*/, const PxTransform& /*Pose*/,
                   const PxBounds3& /*Box*/) const override {}

    bool generateContacts(const PxGeometry& /*Own*/, const PxGeometry& Other, const PxTransform& Pose,
                          const PxTransform& OtherPose, PxReal Reach, PxReal /*MeshMargin*/, PxReal /*Tolerance*/,
                          PxContactBuffer& Out) const override {
        const FConvex Shape(Other, Pose.transformInv(OtherPose));
        const FContacts Found = Contacts(Shape, Reach);
        if (Found.Count == 0) {
            return false;
        }
        // The solver undoes any depth in one step, which would throw a buried body, so it is told of 5 cm at most.
        // `computePenetration`, which frees a character, asks with no reach and is told the truth.
        const float Hidden = Reach > FLT_EPSILON ? std::max(0.0F, -Found.At[0].Gap - 0.05F * Metre()) : 0;
        for (PxU32 Index = 0; Index < Found.Count; ++Index) {
            const auto& [Point, Normal, Gap, Id] = Found.At[Index];
            Out.contact(Pose.transform(Shape.Centre + Point), Pose.rotate(-Normal),
                        Gap < 0 ? std::min(0.0F, Gap + Hidden) : Gap, Id);
        }
        return true;
    }

    /// Like a convex shape, a solid gives a ray one hit.
    PxU32 raycast(const PxVec3& From, const PxVec3& Way, const PxGeometry& /*Own*/, const PxTransform& Pose,
                  PxReal Most, PxHitFlags /*Flags*/, PxU32 Room, PxGeomRaycastHit* Out, PxU32 /*Stride*/,
                  PxRaycastThreadContext* /*Thread*/) const override {
        const float Length = std::min(Most, 1e8F * Metre());
        FGroundSolidHit Hit;
        if (Room == 0 ||
            !Solid.Raycast(FromPhysX(Pose.transformInv(From)), FromPhysX(Pose.rotateInv(Way) * Length), Hit) ||
            !Owns(Hit.Id)) {
            return 0;
        }
        Out->distance = float(Hit.Fraction * Length);
        Out->position = From + Way * Out->distance;
        Out->normal = Hit.Fraction > 0 ? Pose.rotate({Hit.Normal[0], Hit.Normal[1], Hit.Normal[2]}) : -Way;
        Out->faceIndex = Hit.Id;
        Out->u = Out->v = 0;
        Out->flags = PxHitFlag::eDEFAULT;
        return 1;
    }

    bool overlap(const PxGeometry& /*Own*/, const PxTransform& Pose, const PxGeometry& Other,
                 const PxTransform& OtherPose, PxOverlapThreadContext* /*Thread*/) const override {
        const FConvex Shape(Other, Pose.transformInv(OtherPose));
        if (!Shape.bIsKnown) {
            return false;
        }
        FGroundTriangle Over;
        bool bTouches = Solid.Cover(FromPhysX(Shape.Centre), Over) && Owns(Over.Id);
        Solid.VisitTriangles(FromPhysX(Shape.Bounds(0)), {}, [&](const FGroundTriangle& Given) {
            FContact Nearest;
            bTouches = bTouches || (Owns(Given.Id) && Touch(Shape, {Given, Shape.Centre}, 0, Nearest));
            return bTouches ? -1.0 : 1.0;
        });
        return bTouches;
    }

    bool sweep(const PxVec3& WorldWay, PxReal Most, const PxGeometry& /*Own*/, const PxTransform& Pose,
               const PxGeometry& Other, const PxTransform& OtherPose, PxGeomSweepHit& Out, PxHitFlags Flags,
               PxReal Inflation, PxSweepThreadContext* /*Thread*/) const override {
        const PxTransform Start = Pose.transformInv(OtherPose);
        const FConvex Shape(Other, Start, Inflation);
        const PxVec3 Way = Pose.rotateInv(WorldWay);
        const auto Report = [&](const FContact& Hit) {
            Out.distance = Hit.Gap;
            Out.position = Pose.transform(Shape.Centre + Hit.Point);
            Out.normal = Pose.rotate(Hit.Normal);
            Out.faceIndex = Hit.Id;
            Out.flags = PxHitFlag::eDEFAULT;
        };
        if (!Flags.isSet(PxHitFlag::eASSUME_NO_INITIAL_OVERLAP)) {
            if (const FContacts Found = Contacts(Shape, 0); Found.Count > 0) {
                const FContact& Deepest = Found.At[0];
                Report(Flags.isSet(PxHitFlag::eMTD) ? Deepest : FContact{Deepest.Point, -Way, 0, Deepest.Id});
                return true;
            }
        }
        if (!Shape.bIsKnown || Most <= 0) {
            return false;
        }
        bool bHit = false;
        float Length = Most;
        Solid.VisitTriangles(FromPhysX(Shape.Bounds(0)), FromPhysX(Way * Most), [&](const FGroundTriangle& Given) {
            const FTriangle Triangle(Given, Shape.Centre);
            if (!Owns(Given.Id) || Triangle.Normal.dot(Way) >= 0) {
                return double(Length / Most);
            }
            // GJK loses precision over a long path, so the path ends where the shape has passed the triangle.
            const float Past = (Triangle.supportLocal(Way) - Shape.supportLocal(-Way)).dot(Way) + Shape.Margin;
            const float Path = std::min(Length, Past);
            const PxTriangle Corners(Triangle.At[0], Triangle.At[1], Triangle.At[2]);
            PxGeomSweepHit Hit;
            if (Path > 0 && (Shape.Mesh != nullptr
                                 ? PxGjkQuery::sweep(Triangle, Shape, PxTransform(PxIdentity), PxTransform(PxIdentity),
                                                     Way, Path, Hit.distance, Hit.normal, Hit.position)
                                 : PxMeshQuery::sweep(Way, Path, Other, PxTransform(Start.q), 1, &Corners, Hit,
                                                      (Flags & PxHitFlag::ePRECISE_SWEEP) | PxHitFlag::eDEFAULT,
                                                      nullptr, Inflation))) {
                // A shape that starts just touching has no point of its own.
                Report(Hit.distance > 0 ? FContact{Hit.position, Hit.normal, Hit.distance, Given.Id}
                                        : FContact{Shape.supportLocal(Way) + Way * Shape.Margin, -Way, 0, Given.Id});
                Length = Out.distance;
                bHit = true;
            }
            return double(Length / Most);
        });
        return bHit;
    }

private:
    bool Owns(uint32_t Id) const { return (Classes >> ClassOfTriangle(Id) & 1U) != 0; }
    float Metre() const { return float(Solid.Options().Frame.UnitsPerMetre); }

    /// Where a shape is nearest to a triangle, or deepest in it, if that is within `Reach`. The point is on the core.
    bool Touch(const FConvex& Shape, const FTriangle& Triangle, float Reach, FContact& Out) const {
        const PxVec3 Lowest = Shape.supportLocal(-Triangle.Normal);
        Out = {Lowest, Triangle.Normal, Triangle.HeightOf(Lowest) - Shape.Margin, Triangle.Id};
        if (Out.Gap > Reach || Triangle.Normal.isZero()) {
            return false;
        }
        if (Triangle.HeightOf(PxVec3(0)) >= 0 && Triangle.IsUnder(Lowest)) {
            return true;
        }
        PxVec3 OnGround;
        if (!PxGjkQuery::proximityInfo(Shape, Triangle, PxTransform(PxIdentity), PxTransform(PxIdentity), Reach,
                                       Metre(), Out.Point, OnGround, Out.Normal, Out.Gap)) {
            return false;
        }
        Out.Point += Out.Normal * Shape.Margin;
        // Only a real edge may push in a direction of its own.
        if (!(Out.Normal.dot(Triangle.Normal) > -0.01F) || !Triangle.IsOnRealEdge(OnGround, 0.002F * Metre())) {
            Out.Normal = Triangle.Normal;
        }
        return Out.Gap <= Reach;
    }

    /// The deepest is first.
    FContacts Contacts(const FConvex& Shape, float Reach) const {
        FContacts Found(Metre());
        if (!Shape.bIsKnown) {
            return Found;
        }
        // One point cannot hold a body level, so the face round it is added too.
        const auto Add = [&](const FContact& Nearest, const FTriangle& Triangle, bool bClip) {
            const auto& [Point, Normal, Gap, Id] = Nearest;
            float Least = FLT_MAX;
            if (const float Slant = Normal.dot(Triangle.Normal); Slant > 0.1F) {
                FFace Face = Shape.FaceTowards(-Normal);
                if (bClip) {
                    Face.Clip(Triangle, Normal);
                }
                for (PxU32 Index = 0; Index < Face.Count; ++Index) {
                    const float Own = std::max(Gap, Triangle.HeightOf(Face.At[Index]) / Slant - Shape.Margin);
                    if (Own <= Reach) {
                        Found.Add({Face.At[Index] - Normal * Shape.Margin, Normal, Own, Id});
                        Least = std::min(Least, Own);
                    }
                }
            }
            if (Least > Gap + 0.001F * Metre()) {
                Found.Add({Point - Normal * Shape.Margin, Normal, Gap, Id});
            }
        };
        if (FGroundTriangle Over; !Solid.Cover(FromPhysX(Shape.Centre), Over)) {
            Solid.VisitTriangles(FromPhysX(Shape.Bounds(Reach)), {}, [&](const FGroundTriangle& Given) {
                if (Owns(Given.Id)) {
                    const FTriangle Triangle(Given, Shape.Centre);
                    if (FContact Nearest; Triangle.HeightOf(PxVec3(0)) >= 0 && Touch(Shape, Triangle, Reach, Nearest)) {
                        Add(Nearest, Triangle, true);
                    }
                }
                return 1.0;
            });
        } else if (Owns(Over.Id)) {
            const FTriangle Lid(Over, Shape.Centre);
            const PxVec3 Lowest = Shape.supportLocal(-Lid.Normal);
            Add({Lowest, Lid.Normal, Lid.HeightOf(Lowest) - Shape.Margin, Over.Id}, Lid, false);
        }
        Found.Thin();
        return Found;
    }

    const FGroundSolid& Solid;
    uint32_t Classes;
};

} // namespace OrreryPhysX

/// The ground's actor in a `PxScene`, with one shape for each material. The scene and the materials must outlive it.
class FPhysXGround {
public:
    /// `Material` is for the classes that have none in the options. There is no ground until the first `Follow`.
    FPhysXGround(physx::PxScene& InScene, physx::PxMaterial& Material, const FPhysXGroundOptions& InOptions = {})
        : Scene(InScene), Options(InOptions) {
        std::replace(Options.Materials, Options.Materials + kGroundClasses, static_cast<physx::PxMaterial*>(nullptr),
                     &Material);
    }

    FPhysXGround(const FPhysXGround&) = delete;
    FPhysXGround& operator=(const FPhysXGround&) = delete;

    ~FPhysXGround() { Remove(); }

    /// Shows PhysX a snapshot, and wakes the bodies on ground that changed. Call it each frame. It writes to the
    /// scene, so call it outside `simulate`, and hold the write lock if other threads query. It is `TooLarge` if PhysX
    /// cannot make the actor.
    ETerrainStatus Follow(const FGroundQuery& Ground) {
        const FGroundQuery Shown = Solid.Query();
        if (Ground.Native() != nullptr && Ground.Native() == Shown.Native()) {
            return ETerrainStatus::Ok;
        }
        const FGroundSolid Next(Ground, Options.Solid);
        FHostBox Bounds;
        if (const ETerrainStatus Status = Next.Bounds(Bounds); Status != ETerrainStatus::Ok) {
            return Status;
        }
        Solid = Next;
        if (Static == nullptr && !Create()) {
            Remove();
            Solid = {};
            return ETerrainStatus::TooLarge;
        }
        const physx::PxTransform Pose = Static->getGlobalPose();
        Changes.clear();
        Solid.VisitChanges(Shown, [&](const FHostBox& Box) { Changes.push_back(OrreryPhysX::ToPhysX(Box)); });
        if (!Changes.empty()) {
            // PhysX reads the bounds again, and character controllers forget which shapes were near them.
            Static->setGlobalPose(Pose);
            Wake(Shown, Pose.getInverse());
        }
        return ETerrainStatus::Ok;
    }

    /// Null until the first `Follow`.
    physx::PxRigidStatic* Actor() const { return Static; }

    /// The ground's class at a hit's `faceIndex`, or at a contact's `internalFaceIndex1`.
    static uint8_t ClassOf(physx::PxU32 FaceIndex) { return ClassOfTriangle(FaceIndex); }

private:
    bool Create() {
        Static = Scene.getPhysics().createRigidStatic(physx::PxTransform(physx::PxIdentity));
        if (Static == nullptr) {
            return false;
        }
        // The shapes point into this list.
        Parts.reserve(kGroundClasses);
        for (uint32_t First = 0; First < kGroundClasses; ++First) {
            uint32_t Classes = 0;
            for (uint32_t Class = 0; Class < kGroundClasses; ++Class) {
                Classes |= uint32_t{Options.Materials[Class] == Options.Materials[First]} << Class;
            }
            if (Classes % (1U << First) != 0) {
                continue;
            }
            physx::PxShape* Shape = physx::PxRigidActorExt::createExclusiveShape(
                *Static, physx::PxCustomGeometry(Parts.emplace_back(Solid, Classes)), *Options.Materials[First]);
            if (Shape == nullptr) {
                return false;
            }
            Shape->setSimulationFilterData(Options.SimulationFilter);
            Shape->setQueryFilterData(Options.QueryFilter);
        }
        return Scene.addActor(*Static);
    }

    void Remove() {
        if (Static != nullptr) {
            Static->release();
        }
        Static = nullptr;
        Parts.clear();
    }

    /// Looks at every body, since a scene query would miss those that the game hides from queries.
    void Wake(const FGroundQuery& Shown, const physx::PxTransform& ToGround) {
        using namespace physx;
        const auto StandsOnChange = [&](const PxBounds3& InWorld) {
            const PxBounds3 Box = PxBounds3::transformSafe(ToGround, InWorld);
            return !Box.isEmpty() &&
                   std::any_of(Changes.begin(), Changes.end(), [&](auto& Change) { return Change.intersects(Box); }) &&
                   Solid.DiffersUnder(Shown, OrreryPhysX::FromPhysX(Box));
        };
        const bool bFreezes = Scene.getFlags().isSet(PxSceneFlag::eENABLE_STABILIZATION);
        Bodies.resize(Scene.getNbActors(PxActorTypeFlag::eRIGID_DYNAMIC));
        Scene.getActors(PxActorTypeFlag::eRIGID_DYNAMIC, Bodies.data(), PxU32(Bodies.size()));
        for (PxActor* Found : Bodies) {
            auto& Body = *static_cast<PxRigidDynamic*>(Found);
            if (!Body.getRigidBodyFlags().isSet(PxRigidBodyFlag::eKINEMATIC) &&
                !Body.getActorFlags().isSet(PxActorFlag::eDISABLE_SIMULATION) &&
                StandsOnChange(Body.getWorldBounds())) {
                Body.wakeUp();
                // A frozen body keeps its contacts even when it is awake.
                if (bFreezes) {
                    Scene.resetFiltering(Body);
                }
            }
        }
        for (PxU32 Index = 0; Index < Scene.getNbArticulations(); ++Index) {
            PxArticulationReducedCoordinate* Jointed = nullptr;
            if (Scene.getArticulations(&Jointed, 1, Index) == 1 && StandsOnChange(Jointed->getWorldBounds())) {
                Jointed->wakeUp();
            }
        }
    }

    physx::PxScene& Scene;
    FPhysXGroundOptions Options;
    FGroundSolid Solid;
    physx::PxRigidStatic* Static = nullptr;
    std::vector<OrreryPhysX::FGeometry> Parts;
    std::vector<physx::PxBounds3> Changes;
    std::vector<physx::PxActor*> Bodies;
};
