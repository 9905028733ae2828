// The ground in Bullet 3: a static body whose shape reads a snapshot. docs/physics.md shows its use.
// Stability: Experimental. A minor version may change it, with a line in the changelog.
#pragma once

#include "../GroundSolid.h"

#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <array>
#include <new>
#include <vector>

/// How the ground appears in Bullet.
struct FBulletGroundOptions {
    /// Bullet's own frame: metres, right-handed, with Y up.
    FGroundSolidOptions Solid{{{}, 1, EHostUp::Y, true}};
    /// The body's. Bullet multiplies it by the other body's.
    btScalar Friction = btScalar(0.8);
    /// What each class multiplies a contact's friction by.
    std::array<btScalar, kGroundClasses> Grip = [] {
        std::array<btScalar, kGroundClasses> Ones{};
        Ones.fill(1);
        return Ones;
    }();
    /// The body's collision filter.
    int Group = btBroadphaseProxy::StaticFilter;
    int Mask = btBroadphaseProxy::AllFilter ^ btBroadphaseProxy::StaticFilter;
    /// A concave type that nothing else uses. Bullet takes `CUSTOM_CONCAVE_SHAPE_TYPE` for its own distance field.
    int ShapeType = FAST_CONCAVE_MESH_PROXYTYPE;
};

/// The snapshot that an `FBulletGround` shows. It is neither scaled nor part of a compound.
class FBulletGroundShape final : public btConcaveShape {
public:
    /// The ground's class at a hit's `m_triangleIndex` or a contact's `m_index1`.
    static uint8_t ClassOf(int TriangleIndex) { return ClassOfTriangle(uint32_t(TriangleIndex)); }

    const char* getName() const override { return "OrreryGround"; }
    void setLocalScaling(const btVector3& /*Scale*/) override {}
    const btVector3& getLocalScaling() const override { return Unscaled; }
    void calculateLocalInertia(btScalar /*Mass*/, btVector3& Out) const override { Out.setZero(); }

    void getAabb(const btTransform& Transform, btVector3& Min, btVector3& Max) const override {
        btTransformAabb(ToBullet(Bounds.Min), ToBullet(Bounds.Max), 0, Transform, Min, Max);
    }

    /// The box of a long ray or cast holds much of the map, so their paths are read from the callback.
    void processAllTriangles(btTriangleCallback* Callback, const btVector3& Min, const btVector3& Max) const override {
        if (auto* Ray = dynamic_cast<btTriangleRaycastCallback*>(Callback)) {
            CastRay(*Ray);
        } else if (auto* Cast = dynamic_cast<btTriangleConvexcastCallback*>(Callback)) {
            CastConvex(*Cast);
        } else {
            Solid.VisitTriangles(FromBullet(Min, Max), {}, [&](const FGroundTriangle& Triangle) {
                FFace(Triangle).GiveTo(*Callback);
                return 1.0;
            });
        }
    }

private:
    friend class FBulletGround;
    friend class FBulletGroundContacts;

    struct FFace {
        explicit FFace(const FGroundTriangle& From)
            : Corners{ToBullet(From.Vertices), ToBullet(From.Vertices + 3), ToBullet(From.Vertices + 6)},
              Normal((Corners[1] - Corners[0]).cross(Corners[2] - Corners[0]).safeNormalize()), Id(int(From.Id)),
              RealEdges(From.RealEdges) {}

        void GiveTo(btTriangleCallback& Callback) { Callback.processTriangle(Corners, 0, Id); }
        btScalar HeightOf(const btVector3& Point) const { return (Point - Corners[0]).dot(Normal); }

        /// How far inside an edge a point is, seen along the normal.
        btScalar Inset(int Edge, const btVector3& Point) const {
            return Normal.cross(Corners[(Edge + 1) % 3] - Corners[Edge]).safeNormalize().dot(Point - Corners[Edge]);
        }

        btVector3 Corners[3], Normal;
        int Id;
        unsigned RealEdges;
    };

    FBulletGroundShape(const btDynamicsWorld& InPhysics, const FBulletGroundOptions& InOptions)
        : Physics(InPhysics), Options(InOptions) {
        m_shapeType = Options.ShapeType;
    }

    template <typename T> static btVector3 ToBullet(const T* At) {
        return {btScalar(At[0]), btScalar(At[1]), btScalar(At[2])};
    }

    static FWorldXYZ FromBullet(const btVector3& At) { return {At.x(), At.y(), At.z()}; }

    static FHostBox FromBullet(const btVector3& Min, const btVector3& Max) {
        return {{Min.x(), Min.y(), Min.z()}, {Max.x(), Max.y(), Max.z()}};
    }

    void CastRay(btTriangleRaycastCallback& Ray) const {
        const FWorldXYZ Travel = FromBullet(Ray.m_to - Ray.m_from);
        FGroundSolidHit Hit;
        if (!Solid.Raycast(FromBullet(Ray.m_from), Travel, Hit)) {
            return;
        }
        if (Hit.Fraction == 0) {
            // No shape of Bullet's stops a ray that starts inside. If this one did, buried wheels would throw a truck.
            Solid.VisitTriangles(FromBullet(Ray.m_from, Ray.m_from), Travel, [&](const FGroundTriangle& Triangle) {
                FFace(Triangle).GiveTo(Ray);
                return double(Ray.m_hitFraction);
            });
        } else if (btScalar(Hit.Fraction) < Ray.m_hitFraction) {
            Ray.m_hitFraction = Ray.reportHit(ToBullet(Hit.Normal), btScalar(Hit.Fraction), 0, int(Hit.Id));
        }
    }

    void CastConvex(btTriangleConvexcastCallback& Cast) const {
        const btTransform From = Cast.m_triangleToWorld.inverseTimes(Cast.m_convexShapeFrom);
        const btVector3 Travel = Cast.m_triangleToWorld.invXform(Cast.m_convexShapeTo.getOrigin()) - From.getOrigin();
        const bool bTurns = !(Cast.m_convexShapeFrom.getBasis() == Cast.m_convexShapeTo.getBasis());
        btVector3 Min, Max;
        if (bTurns) {
            const btVector3 Reach = Unscaled * Cast.m_convexShape->getAngularMotionDisc();
            Min = From.getOrigin() - Reach;
            Max = From.getOrigin() + Reach;
        } else {
            Cast.m_convexShape->getAabb(From, Min, Max);
        }
        const btScalar Graze = Travel.length() * btScalar(-1e-4);
        Solid.VisitTriangles(FromBullet(Min, Max), FromBullet(Travel), [&](const FGroundTriangle& Triangle) {
            // A shape that slides along a face would catch on its edges, and one that leaves it is coming up.
            if (FFace Face(Triangle); bTurns || Face.Normal.dot(Travel) < Graze) {
                Face.GiveTo(Cast);
            }
            return double(Cast.m_hitFraction);
        });
    }

    const btDynamicsWorld& Physics;
    FBulletGroundOptions Options;
    FGroundSolid Solid;
    FHostBox Bounds;
    btVector3 Unscaled{1, 1, 1};
};

/// The contacts of one convex shape with the ground, which is the manifold's second body. Bullet's own algorithm
/// gathers them over several steps, from both sides of a triangle. This finds them all anew, so none is ever stale.
class FBulletGroundContacts final : public btCollisionAlgorithm {
public:
    struct FMaker : btCollisionAlgorithmCreateFunc {
        btCollisionAlgorithm* CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& Info,
                                                       const btCollisionObjectWrapper* /*First*/,
                                                       const btCollisionObjectWrapper* /*Second*/) override {
            void* Room = Info.m_dispatcher1->allocateCollisionAlgorithm(sizeof(FBulletGroundContacts));
            return new (Room) FBulletGroundContacts(Info);
        }
    };

    explicit FBulletGroundContacts(const btCollisionAlgorithmConstructionInfo& Info) : btCollisionAlgorithm(Info) {}
    FBulletGroundContacts(const FBulletGroundContacts&) = delete;
    FBulletGroundContacts& operator=(const FBulletGroundContacts&) = delete;

    ~FBulletGroundContacts() override {
        if (Manifold != nullptr) {
            m_dispatcher->releaseManifold(Manifold);
        }
    }

    void processCollision(const btCollisionObjectWrapper* First, const btCollisionObjectWrapper* Second,
                          const btDispatcherInfo& /*Info*/, btManifoldResult* Out) override {
        const bool bGroundFirst = First->getCollisionShape()->isConcave();
        const btCollisionObjectWrapper& Body = bGroundFirst ? *Second : *First;
        const btCollisionObjectWrapper& Ground = bGroundFirst ? *First : *Second;
        if (Manifold == nullptr) {
            Manifold = m_dispatcher->getNewManifold(Body.getCollisionObject(), Ground.getCollisionObject());
        }
        const auto& Shape = static_cast<const FBulletGroundShape&>(*Ground.getCollisionShape());
        const FConvex Convex{static_cast<const btConvexShape&>(*Body.getCollisionShape()),
                             Ground.getWorldTransform().inverseTimes(Body.getWorldTransform()),
                             Manifold->getContactBreakingThreshold() + Out->m_closestPointDistanceThreshold};
        Found.clear();
        Find(Shape, Convex, *Body.getCollisionObject());
        KeepFour();
        Out->setPersistentManifold(Manifold);
        Report(Shape, Ground.getWorldTransform(), *Out);
    }

    btScalar calculateTimeOfImpact(btCollisionObject* /*First*/, btCollisionObject* /*Second*/,
                                   const btDispatcherInfo& /*Info*/, btManifoldResult* /*Out*/) override {
        return 1;
    }

    void getAllContactManifolds(btManifoldArray& Out) override {
        if (Manifold != nullptr) {
            Out.push_back(Manifold);
        }
    }

private:
    using FFace = FBulletGroundShape::FFace;

    struct FContact {
        btVector3 OnBody, Normal;
        /// Less than 0 where they overlap.
        btScalar Gap;
        int Id;
    };

    /// In the ground's frame. Bullet's convex shapes are a core, rounded by a margin.
    struct FConvex {
        const btConvexShape& Shape;
        btTransform Pose;
        /// The widest gap that counts as a contact.
        btScalar Reach;

        btVector3 CoreTowards(const btVector3& Way) const {
            return Pose(Shape.localGetSupportVertexWithoutMarginNonVirtual(Way * Pose.getBasis()));
        }
    };

    void Find(const FBulletGroundShape& Ground, const FConvex& Convex, const btCollisionObject& Body) {
        btVector3 Min, Max;
        Convex.Shape.getAabb(Convex.Pose, Min, Max);
        const btVector3 Centre = (Min + Max) / 2, Reach = Ground.Unscaled * Convex.Reach;
        const auto Metre = btScalar(Ground.Options.Solid.Frame.UnitsPerMetre);
        if (FGroundTriangle Over; Ground.Solid.Cover(FBulletGroundShape::FromBullet(Centre), Over)) {
            const FFace Face(Over);
            const btScalar Gap = Face.HeightOf(Convex.CoreTowards(-Face.Normal)) - Convex.Shape.getMargin();
            // Under the centre, so that the lift does not spin the body.
            Found.push_back({Centre + (Gap - Face.HeightOf(Centre)) * Face.Normal, Face.Normal, Gap, Face.Id});
        } else {
            Ground.Solid.VisitTriangles(FBulletGroundShape::FromBullet(Min - Reach, Max + Reach), {},
                                        [&](const FGroundTriangle& Triangle) {
                                            if (const FFace Face(Triangle); Face.HeightOf(Centre) >= 0) {
                                                Touch(Convex, Face, Metre / 1000);
                                            }
                                            return 1.0;
                                        });
        }
        // Without split impulses, which a multibody never has, the solver turns depth into speed.
        if (Body.getInternalType() == btCollisionObject::CO_FEATHERSTONE_LINK ||
            (btRigidBody::upcast(&Body) != nullptr && Ground.Physics.getSolverInfo().m_splitImpulse == 0)) {
            for (FContact& Contact : Found) {
                Contact.Gap = btMax(Contact.Gap, Metre * btScalar(-0.15));
            }
        }
    }

    void Touch(const FConvex& Convex, const FFace& Face, btScalar Millimetre) {
        const btScalar Margin = Convex.Shape.getMargin();
        const btVector3 Lowest = Convex.CoreTowards(-Face.Normal);
        if (Face.HeightOf(Lowest) - Margin > Convex.Reach) {
            return;
        }
        const auto Rest = [&](const btVector3& Core) {
            Found.push_back({Core - Margin * Face.Normal, Face.Normal, Face.HeightOf(Core) - Margin, Face.Id});
        };
        const auto RestIfOver = [&](const btVector3& Core) {
            const bool bRests = Face.HeightOf(Core) - Margin <= Convex.Reach && Face.Inset(0, Core) >= 0 &&
                                Face.Inset(1, Core) >= 0 && Face.Inset(2, Core) >= 0;
            if (bRests) {
                Rest(Core);
            }
            return bRests;
        };
        // Leaning four ways finds the corners of a side that lies flat. The odd angle avoids ties on an unturned box.
        btVector3 U, V;
        btPlaneSpace1(Face.Normal, U, V);
        btVector3 Lean = U * btScalar(0.08) + V * btScalar(0.05);
        for (int Turn = 0; Turn < 4; ++Turn, Lean = Face.Normal.cross(Lean)) {
            if (const btVector3 Core = Convex.CoreTowards(Lean - Face.Normal); Core != Lowest) {
                RestIfOver(Core);
            }
        }
        if (RestIfOver(Lowest)) {
            return;
        }

        const btPointCollector Nearest = NearestPoint(Convex, Face);
        if (!Nearest.m_hasResult || Nearest.m_distance > Convex.Reach) {
            return;
        }
        const btVector3& Way = Nearest.m_normalOnBInWorld;
        bool bOnRealEdge = false;
        for (int Edge = 0; Edge < 3; ++Edge) {
            bOnRealEdge |= (Face.RealEdges >> Edge & 1U) != 0 && Face.Inset(Edge, Nearest.m_pointInWorld) < Millimetre;
        }
        if (bOnRealEdge && Way.dot(Face.Normal) > 0) {
            Found.push_back({Nearest.m_pointInWorld + Nearest.m_distance * Way, Way, Nearest.m_distance, Face.Id});
        } else if (Way.dot(Face.Normal) > btScalar(0.98)) {
            // Any other edge pushes only along the face's normal, so nothing catches on it.
            Rest(Nearest.m_pointInWorld + (Nearest.m_distance + Margin) * Way);
        }
    }

    static btPointCollector NearestPoint(const FConvex& Convex, const FFace& Face) {
        btTriangleShape Triangle(Face.Corners[0], Face.Corners[1], Face.Corners[2]);
        Triangle.setMargin(0);
        btVoronoiSimplexSolver Simplex;
        btGjkEpaPenetrationDepthSolver Depth;
        btGjkPairDetector::ClosestPointInput Input;
        Input.m_transformA = Convex.Pose;
        Input.m_transformB.setIdentity();
        Input.m_maximumDistanceSquared = btPow(Convex.Shape.getMargin() + Convex.Reach, 2);
        btPointCollector Nearest;
        btGjkPairDetector(&Convex.Shape, &Triangle, &Simplex, &Depth).getClosestPoints(Input, Nearest, nullptr);
        return Nearest;
    }

    /// A manifold holds four: the deepest, and then those that are deep and far from the ones before.
    void KeepFour() {
        const btScalar Same = Manifold->getContactBreakingThreshold();
        auto Kept = Found.begin();
        for (; Kept != Found.end() && Kept - Found.begin() < MANIFOLD_CACHE_SIZE; ++Kept) {
            auto Best = Found.end();
            btScalar BestScore = -BT_LARGE_FLOAT;
            for (auto Next = Kept; Next != Found.end(); ++Next) {
                btScalar Apart = BT_LARGE_FLOAT;
                for (auto Other = Found.begin(); Other != Kept; ++Other) {
                    Apart = btMin(Apart, Other->OnBody.distance(Next->OnBody));
                }
                const btScalar Score = (Kept == Found.begin() ? 0 : Apart) - 4 * Next->Gap;
                if (Apart > Same && Score > BestScore) {
                    Best = Next;
                    BestScore = Score;
                }
            }
            if (Best == Found.end()) {
                break;
            }
            std::iter_swap(Kept, Best);
        }
        Found.erase(Kept, Found.end());
    }

    /// A point that is found again keeps its impulse. The manifold is not emptied on the way, which would tell the
    /// game that the touch had ended.
    void Report(const FBulletGroundShape& Ground, const btTransform& ToWorld, btManifoldResult& Out) {
        constexpr int Old = -2;
        const btTransform ToBody = Manifold->getBody0()->getWorldTransform().inverseTimes(ToWorld);
        for (int Index = Manifold->getNumContacts() - 1; Index >= 0; --Index) {
            btManifoldPoint& Point = Manifold->getContactPoint(Index);
            Point.m_partId1 = Old;
            const bool bFoundAgain = std::any_of(Found.begin(), Found.end(), [&](const FContact& Contact) {
                return ToBody(Contact.OnBody).distance(Point.m_localPointA) < Manifold->getContactBreakingThreshold();
            });
            if (!bFoundAgain && (Manifold->getNumContacts() > 1 || Found.size() == MANIFOLD_CACHE_SIZE)) {
                Manifold->removeContactPoint(Index);
            }
        }
        for (const FContact& Contact : Found) {
            if (Out.getBody0Internal() == Manifold->getBody0()) {
                Out.setShapeIdentifiersB(0, Contact.Id);
            } else {
                Out.setShapeIdentifiersA(0, Contact.Id);
            }
            Out.addContactPoint(ToWorld.getBasis() * Contact.Normal,
                                ToWorld(Contact.OnBody - Contact.Gap * Contact.Normal), Contact.Gap);
        }
        for (int Index = Manifold->getNumContacts() - 1; Index >= 0; --Index) {
            btManifoldPoint& Point = Manifold->getContactPoint(Index);
            if (Point.m_partId1 == Old) {
                Manifold->removeContactPoint(Index);
            } else {
                Point.m_combinedFriction *= Ground.Options.Grip[FBulletGroundShape::ClassOf(Point.m_index1)];
                // Bullet lets only a young contact bounce.
                ++Point.m_lifeTime;
            }
        }
    }

    btPersistentManifold* Manifold = nullptr;
    std::vector<FContact> Found;
};

/// The ground's body in a dynamics world, which must outlive it.
class FBulletGround {
public:
    /// There is no ground until the first `Follow`.
    explicit FBulletGround(btDynamicsWorld& InPhysics, const FBulletGroundOptions& Options = {})
        : Physics(InPhysics), Shape(InPhysics, Options), Rigid(0, nullptr, &Shape) {
        Rigid.setFriction(Options.Friction);
        // A whole map is too much to draw, and the game draws the same triangles.
        Rigid.setCollisionFlags(Rigid.getCollisionFlags() | btCollisionObject::CF_DISABLE_VISUALIZE_OBJECT);
    }

    FBulletGround(const FBulletGround&) = delete;
    FBulletGround& operator=(const FBulletGround&) = delete;

    ~FBulletGround() {
        if (!Rigid.isInWorld()) {
            return;
        }
        Physics.removeRigidBody(&Rigid);
        for (int Index = 0; Index < Physics.getNumCollisionObjects(); ++Index) {
            if (Physics.getCollisionObjectArray()[Index]->getCollisionShape()->getShapeType() == Shape.getShapeType()) {
                // Another ground still needs the algorithm.
                return;
            }
        }
        Register(nullptr);
    }

    /// Shows Bullet a snapshot, and wakes the bodies on ground that changed. No old contact reaches the next step.
    /// Call it each frame, while nothing steps or queries the world.
    ETerrainStatus Follow(const FGroundQuery& Ground) {
        const FGroundQuery Shown = Shape.Solid.Query();
        if (Ground.Native() != nullptr && Ground.Native() == Shown.Native()) {
            return ETerrainStatus::Ok;
        }
        const FGroundSolid Solid(Ground, Shape.Options.Solid);
        if (const ETerrainStatus Status = Solid.Bounds(Shape.Bounds); Status != ETerrainStatus::Ok) {
            return Status;
        }
        Shape.Solid = Solid;
        if (Rigid.isInWorld()) {
            Physics.updateSingleAabb(&Rigid);
        } else {
            static FBulletGroundContacts::FMaker Maker;
            Register(&Maker);
            Physics.addRigidBody(&Rigid, Shape.Options.Group, Shape.Options.Mask);
        }
        FWaker Waker(Solid, Shown);
        Solid.VisitChanges(Shown, [&](const FHostBox& Box) {
            Physics.getBroadphase()->aabbTest(FBulletGroundShape::ToBullet(Box.Min),
                                              FBulletGroundShape::ToBullet(Box.Max), Waker);
        });
        return ETerrainStatus::Ok;
    }

    /// It is in the world from the first `Follow`. Leave it where it is: the options' frame places the ground.
    btRigidBody& Body() { return Rigid; }

    /// The grip of the class at a point, or 1 off the map. A `btRaycastVehicle` makes no contacts, so multiply each
    /// wheel's `m_frictionSlip` by this.
    btScalar GripAt(const btVector3& Point) const {
        FWorldXYZ At = FBulletGroundShape::FromBullet(Point);
        uint8_t Class = 0;
        const bool bKnown = ToGround(Shape.Options.Solid.Frame, At) == ETerrainStatus::Ok &&
                            Shape.Solid.Query().ClassAt({At.X, At.Y}, Class);
        return bKnown && Class < kGroundClasses ? Shape.Options.Grip[Class] : 1;
    }

private:
    /// Bodies that are awake count too, since one may be about to fall asleep.
    struct FWaker : btBroadphaseAabbCallback {
        FWaker(const FGroundSolid& InSolid, const FGroundQuery& InOlder) : Solid(InSolid), Older(InOlder) {}

        bool process(const btBroadphaseProxy* Proxy) override {
            const auto& Found = *static_cast<const btCollisionObject*>(Proxy->m_clientObject);
            if (!Found.isStaticOrKinematicObject() && (!Found.isActive() || Found.getDeactivationTime() > 0) &&
                Solid.DiffersUnder(Older, FBulletGroundShape::FromBullet(Proxy->m_aabbMin, Proxy->m_aabbMax))) {
                Found.activate();
            }
            return true;
        }

        const FGroundSolid& Solid;
        const FGroundQuery& Older;
    };

    /// Says how each convex type meets the ground. Null puts back the configuration's own algorithms.
    void Register(btCollisionAlgorithmCreateFunc* Maker) {
        auto& Dispatcher = static_cast<btCollisionDispatcher&>(*Physics.getDispatcher());
        btCollisionConfiguration& Stock = *Dispatcher.getCollisionConfiguration();
        const auto Set = [&](int A, int B) {
            Dispatcher.registerCollisionCreateFunc(
                A, B, Maker != nullptr ? Maker : Stock.getCollisionAlgorithmCreateFunc(A, B));
            Dispatcher.registerClosestPointsCreateFunc(
                A, B, Maker != nullptr ? Maker : Stock.getClosestPointsAlgorithmCreateFunc(A, B));
        };
        for (int Convex = 0; Convex < CONCAVE_SHAPES_START_HERE; ++Convex) {
            Set(Convex, Shape.getShapeType());
            Set(Shape.getShapeType(), Convex);
        }
    }

    btDynamicsWorld& Physics;
    FBulletGroundShape Shape;
    btRigidBody Rigid;
};
