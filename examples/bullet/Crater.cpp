// A ball sleeps on flat ground in Bullet. A crater is dug under it, and it wakes and rolls in.
#include "Native/Adapters/Bullet.h"
#include "Native/TerrainWorld.h"

#include <cstdio>

int main() {
    const FTerrainGrid Grid{0, 0, 500, 256, 256};
    FTerrainWorld World;
    if (FTerrainWorld::Create(Grid, nullptr, World) != ETerrainStatus::Ok) {
        std::puts(LastTerrainError());
        return 1;
    }

    btSphereShape Sphere(0.5F);
    btRigidBody Ball(1, nullptr, &Sphere, {0.1F, 0.1F, 0.1F});
    Ball.getWorldTransform().setOrigin({44, 1, 61});
    Ball.setDamping(0.3F, 0.3F);
    Ball.setSleepingThresholds(0.1F, 0.2F);

    btDefaultCollisionConfiguration Configuration;
    btCollisionDispatcher Dispatcher(&Configuration);
    btDbvtBroadphase Broadphase;
    btSequentialImpulseConstraintSolver Solver;
    btDiscreteDynamicsWorld Physics(&Dispatcher, &Broadphase, &Solver, &Configuration);
    Physics.addRigidBody(&Ball);

    // Y is up, and Bullet's Z is the ground's Y.
    FBulletGround Ground(Physics);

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
        if (Ground.Follow(World.Query()) != ETerrainStatus::Ok) {
            std::puts(LastTerrainError());
            return 1;
        }
        Physics.stepSimulation(1.0F / 60, 0);
        if (Frame % 150 == 0) {
            std::printf("%4.1f s: the ball is at (%.2f, %.2f, %.2f)\n", Frame / 60.0, At.x(), At.y(), At.z());
        }
    }

    const bool bAtTheBottom = At.distance({40, -2.5F, 60}) < 0.5F;
    std::puts(bAtTheBottom ? "The ball lies at the bottom of the 3 m crater." : "The ball missed the crater.");
    return bAtTheBottom ? 0 : 1;
}
