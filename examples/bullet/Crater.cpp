// A ball rests on flat ground. A crater is dug under it, Bullet learns of that from the journal, and the ball rolls
// in.
#include "BulletGround.h"

#include <cmath>
#include <cstdio>

int main() {
    const FTerrainGrid Grid{0, 0, 500, 256, 256};
    FTerrainWorld World;
    if (FTerrainWorld::Create(Grid, nullptr, World) != ETerrainStatus::Ok) {
        std::puts(LastTerrainError());
        return 1;
    }

    FBulletGround Ground(Grid, 100);
    btSphereShape Sphere(0.5F);
    btRigidBody Ball(1, nullptr, &Sphere, {0.1F, 0.1F, 0.1F});
    Ball.getWorldTransform().setOrigin({44, 61, 1});
    Ball.setDamping(0.3F, 0.3F);

    btDefaultCollisionConfiguration Configuration;
    btCollisionDispatcher Dispatcher(&Configuration);
    btDbvtBroadphase Broadphase;
    btSequentialImpulseConstraintSolver Solver;
    btDiscreteDynamicsWorld Physics(&Dispatcher, &Broadphase, &Solver, &Configuration);
    Physics.setGravity({0, 0, -9.81F});
    Physics.addRigidBody(&Ground.RigidBody());
    Physics.addRigidBody(&Ball);

    FSculptCommand Dig;
    Dig.Stroke = 1;
    Dig.CentreX_mm = 40'000;
    Dig.CentreY_mm = 60'000;
    Dig.Radius_mm = 8'000;
    Dig.Strength_mm = -100;

    const btVector3& At = Ball.getWorldTransform().getOrigin();
    for (int Frame = 1; Frame <= 30 * 60; ++Frame) {
        const bool bDigging = Frame > 300 && Frame <= 330;
        if (bDigging && World.ApplyBrush(Dig) != ESculptRefusal::None) {
            return 1;
        }
        if (Ground.Follow(World.Query()) > 0) {
            // Bullet keeps its old contacts, and lets a resting body sleep. Either would hold the ball up.
            Physics.getPairCache()->cleanProxyFromPairs(Ground.RigidBody().getBroadphaseHandle(), &Dispatcher);
            Ball.activate();
        }
        Physics.stepSimulation(1.0F / 60, 0);
        if (Frame % 150 == 0) {
            std::printf("%4.1f s: the ball is at (%.2f, %.2f, %.2f)\n", Frame / 60.0, At.x(), At.y(), At.z());
        }
    }

    const bool bAtTheBottom = At.distance({40, 60, -2.5F}) < 0.5F;
    std::puts(bAtTheBottom ? "The ball lies at the bottom of the 3 m crater." : "The ball missed the crater.");
    return bAtTheBottom ? 0 : 1;
}
