// A Bullet truck that drives on the ground and presses ruts into it.
#pragma once

#include "Camera.h"
#include "Editor.h"
#include "Native/Adapters/Bullet.h"

class FTruck {
public:
    static constexpr float kWheelRadius = 0.55F;

    FTruck() {
        Physics.setGravity({0, 0, -9.81F});
        Physics.addRigidBody(&Body);
        Physics.addAction(&Vehicle);
        Body.setActivationState(DISABLE_DEACTIVATION);
        Vehicle.setCoordinateSystem(1, 2, 0);
        for (const float Along : {1.6F, -1.5F}) {
            for (const float Across : {-1.1F, 1.1F}) {
                btWheelInfo& Wheel =
                    Vehicle.addWheel({Along, Across, 0}, {0, 0, -1}, {0, -1, 0}, 0.5F, kWheelRadius, {}, Along > 0);
                Wheel.m_suspensionStiffness = 25;
                Wheel.m_wheelsDampingCompression = Wheel.m_wheelsDampingRelaxation = 3;
                Wheel.m_maxSuspensionForce = 40'000;
                Wheel.m_frictionSlip = 1.5F;
            }
        }
    }
    ~FTruck() { Physics.removeRigidBody(&Body); }

    void Place(const btVector3& OnGround, float Yaw) {
        Body.setCenterOfMassTransform(btTransform(btQuaternion({0, 0, 1}, Yaw), OnGround + btVector3(0, 0, 1.3F)));
        Body.setLinearVelocity({0, 0, 0});
        Body.setAngularVelocity({0, 0, 0});
    }

    /// The throttle and the steering run from -1 to 1. With no throttle it brakes.
    void Step(const FGroundQuery& Query, float Seconds, float Throttle, float Steering) {
        Check(Ground.Follow(Query));
        for (int Index = 0; Index < 4; ++Index) {
            btWheelInfo& Wheel = Vehicle.getWheelInfo(Index);
            Wheel.m_steering += Wheel.m_bIsFrontWheel ? (0.45F * Steering - Wheel.m_steering) * 5 * Seconds : 0;
            Wheel.m_engineForce = 3500 * Throttle * std::max(0.0F, 1 - Body.getLinearVelocity().length() / 14);
            Wheel.m_brake = Throttle == 0 ? 60 : 0;
        }
        Physics.stepSimulation(Seconds, 6);
    }

    void PressRuts(FEditor& Editor) {
        for (int Side = 0; Side < 2; ++Side) {
            const auto& Contact = Vehicle.getWheelInfo(2 + Side).m_raycastInfo;
            const FWorldXY At{Contact.m_contactPointWS.x(), Contact.m_contactPointWS.y()};
            const double Travel = std::hypot(At.X - RutEnds[Side].X, At.Y - RutEnds[Side].Y);
            if (!Contact.m_isInContact || Travel > 3) {
                RutEnds[Side] = At;
            } else if (Travel > 0.5) {
                Editor.Sweep({.Brush = EBrushKind::Rut,
                              .Strength_mm = 300,
                              .Hardness = ByteFromFraction(0.4),
                              .Width_mm = 750,
                              .Depth_mm = 130},
                             RutEnds[Side], At);
                RutEnds[Side] = At;
            }
        }
    }

    const btTransform& Pose() const { return Body.getWorldTransform(); }
    const btTransform& WheelPose(int Index) const { return Vehicle.getWheelTransformWS(Index); }

private:
    btDefaultCollisionConfiguration Configuration;
    btCollisionDispatcher Dispatcher{&Configuration};
    btDbvtBroadphase Broadphase;
    btSequentialImpulseConstraintSolver Solver;
    btDiscreteDynamicsWorld Physics{&Dispatcher, &Broadphase, &Solver, &Configuration};
    FBulletGround Ground{Physics, {.Solid = {}}};
    btBoxShape Chassis{{2.4F, 1, 0.3F}};
    btRigidBody Body{2000, nullptr, &Chassis, {1500, 4000, 4500}};
    btDefaultVehicleRaycaster WheelRays{&Physics};
    btRaycastVehicle Vehicle{{}, &Body, &WheelRays};
    FWorldXY RutEnds[2];
};
