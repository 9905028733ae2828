// Compiles a pair of shaders, and sets their uniforms.
#pragma once

#include "Camera.h"
#include "Shaders.h"

#define GL_GLEXT_PROTOTYPES
#include <LinearMath/btTransform.h>
#include <SDL_opengl.h>

#include <stdexcept>

/// It lasts as long as the OpenGL context.
class FProgram {
public:
    FProgram(const char* Vertex, const char* Fragment) {
        Attach(GL_VERTEX_SHADER, Vertex);
        Attach(GL_FRAGMENT_SHADER, Fragment);
        glLinkProgram(Id);
    }

    void Use(const FCamera& Camera, float HazeMetres) const {
        glUseProgram(Id);
        Set("Eye", Camera.Eye);
        Set("Forward", Camera.Forward());
        Set("ToSide", Camera.ToSide());
        Set("ToTop", Camera.ToTop());
        glUniform1f(Find("Near"), Camera.Near);
        glUniform1f(Find("HazeMetres"), HazeMetres);
    }

    GLint Find(const char* Name) const { return glGetUniformLocation(Id, Name); }
    void Set(const char* Name, int Value) const { glUniform1i(Find(Name), Value); }
    void Set(const char* Name, const btVector3& Value) const { glUniform3fv(Find(Name), 1, Value); }
    void Set(const char* Name, const btTransform& Value) const {
        alignas(16) float Matrix[16];
        Value.getOpenGLMatrix(Matrix);
        glUniformMatrix4fv(Find(Name), 1, GL_FALSE, Matrix);
    }

private:
    void Attach(GLenum Stage, const char* Source) const {
        const GLuint Shader = glCreateShader(Stage);
        const char* Parts[] = {kCommonShader, Source};
        glShaderSource(Shader, 2, Parts, nullptr);
        glCompileShader(Shader);
        GLint Compiled = 0;
        glGetShaderiv(Shader, GL_COMPILE_STATUS, &Compiled);
        if (Compiled == 0) {
            char Log[2000] = {};
            glGetShaderInfoLog(Shader, sizeof Log, nullptr, Log);
            throw std::runtime_error(Log);
        }
        glAttachShader(Id, Shader);
    }

    GLuint Id = glCreateProgram();
};
