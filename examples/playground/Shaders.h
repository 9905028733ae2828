// The GLSL.
#pragma once

/// Every shader starts with this.
constexpr const char* kCommonShader = R"(#version 330 core
uniform vec3 Eye, Forward, ToSide, ToTop;
uniform float Near, HazeMetres;
const vec3 Sun = normalize(vec3(0.2, -0.85, 0.48));

vec4 Project(vec3 Point) {
    vec3 Way = Point - Eye;
    float Depth = dot(Way, Forward);
    return vec4(dot(Way, ToSide) / dot(ToSide, ToSide), dot(Way, ToTop) / dot(ToTop, ToTop), Depth - 2 * Near, Depth);
}
float Hash(ivec2 At) {
    uint Bits = uint(At.x) * 0x9E3779B1u ^ uint(At.y) * 0x7FEB352Du;
    return float((Bits ^ Bits >> 15) * 0x846CA68Bu >> 8) / 16777216.0;
}
float Noise(vec2 At) {
    ivec2 Cell = ivec2(floor(At));
    vec2 Share = smoothstep(0.0, 1.0, fract(At));
    return mix(mix(Hash(Cell), Hash(Cell + ivec2(1, 0)), Share.x),
               mix(Hash(Cell + ivec2(0, 1)), Hash(Cell + 1), Share.x), Share.y) - 0.5;
}
vec3 Sky(vec3 Way) {
    return mix(vec3(0.85, 1.0, 1.2), vec3(0.1, 0.3, 0.95), sqrt(max(Way.z, 0))) +
           vec3(1.6, 1.2, 0.7) * (0.4 * pow(max(dot(Way, Sun), 0), 8) + 9 * pow(max(dot(Way, Sun), 0), 2000));
}
vec4 Expose(vec3 Light) { return vec4(pow(1 - exp(-1.1 * max(Light, 0)), vec3(1 / 2.2)), 1); }
vec4 Shade(vec3 Colour, vec3 Point, vec3 Normal, float Sunlit) {
    vec3 Light = vec3(3.0, 2.6, 2.0) * max(dot(Normal, Sun), 0) * Sunlit + vec3(0.22, 0.3, 0.44) * (1 + 0.6 * Normal.z);
    return Expose(mix(Sky(normalize(Point - Eye)), Colour * Light, exp(-distance(Point, Eye) / HazeMetres)));
}
)";

constexpr const char* kGroundVertexShader = R"(
layout(location = 0) in vec3 Position;
layout(location = 1) in vec3 OwnNormal;
layout(location = 2) in vec2 Morphs;
layout(location = 3) in vec3 MorphNormal;
layout(location = 4) in vec4 PaintBytes;
layout(location = 5) in vec2 ClassAndLoose;
uniform float Morph[5];
out vec3 Point;
centroid out vec3 Normal, Soil;
centroid out vec4 Paint;
out vec2 Post;
void main() {
    float Share = Morph[int(Morphs.y)];
    Point = Position + vec3(0, 0, Morphs.x * Share);
    Normal = mix(OwnNormal, normalize(MorphNormal), Share);
    Paint = PaintBytes / 255;
    float Class = ClassAndLoose.x, Loose = ClassAndLoose.y;
    Soil = vec3(Loose != 255, (Loose != 255 ? Loose : Class) == 1, Loose == 255 && Class == 2);
    Post = vec2(gl_VertexID % 33, gl_VertexID / 33);
    gl_Position = Project(Point);
})";

constexpr const char* kGroundFragmentShader = R"(
in vec3 Point;
centroid in vec3 Normal, Soil; // Soil is how much is loose earth, gravel and rock.
centroid in vec4 Paint;
in vec2 Post;
uniform vec3 Brush;
uniform vec4 Changes[32];
uniform int ChangeCount, Level, ShowPatches;
uniform mat4 ToTruck;
out vec4 Pixel;
float TruckShadow() {
    vec3 From = (ToTruck * vec4(Point, 1)).xyz - vec3(0, 0, 0.3), Way = mat3(ToTruck) * Sun, Half = vec3(2.4, 1.15, 0.75);
    vec3 In = (-sign(Way) * Half - From) / Way, Out = (sign(Way) * Half - From) / Way;
    return smoothstep(0.0, 0.25, min(Out.x, min(Out.y, Out.z)) - max(max(In.x, 0), max(In.y, In.z)));
}
void main() {
    float Blur = length(fwidth(Point)), Grain = 0, Broad = Noise(Point.xy / 37) + 0.5 * Noise(Point.yx / 9);
    vec2 Turned = Point.xy + 0.3 * Point.z;
    for (float Size = 0.09; Size < 4; Size *= 3.1) {
        Turned *= mat2(0.8, 0.6, -0.6, 0.8);
        Grain += 0.4 * Noise(Turned / Size) * smoothstep(0.0, 2 * Blur, Size);
    }
    vec3 Up = normalize(Normal), Dirt = vec3(0.13, 0.075, 0.04);
    vec3 Colour = mix(vec3(0.05, 0.105, 0.018), vec3(0.16, 0.17, 0.04), clamp(0.45 + 0.7 * Broad + 0.4 * Grain, 0, 1));
    Colour = mix(Colour, vec3(0.15, 0.115, 0.055), smoothstep(0.1, 0.2, 1 - Up.z + 0.08 * Grain));
    Colour = mix(Colour, vec3(0.19, 0.18, 0.17), max(Soil.z, smoothstep(0.2, 0.3, 1 - Up.z + 0.15 * Grain)));
    Colour = mat4x3(Colour, Dirt, vec3(0.04, 0.042, 0.048), vec3(0.42, 0.41, 0.38)) * Paint;
    Colour = mix(Colour, vec3(0.22, 0.135, 0.07), smoothstep(0.2, 0.9, Soil.x + Grain) * (Paint.x + Paint.y));
    Colour = mix(Colour, vec3(0.3, 0.28, 0.25), smoothstep(0.3, 0.7, Soil.y + 0.5 * Grain));
    Colour *= 1 + Grain * (0.9 - 0.6 * (Paint.z + Paint.w));
    if (ShowPatches != 0) {
        vec2 ToEdge = min(Post, 32 - Post) / fwidth(Post);
        Colour = mix(Colour, 0.2 + 0.2 * cos(1.3 * Level + vec3(0, 2, 4)), 0.35) * min(min(ToEdge.x, ToEdge.y), 1);
    }
    for (int Index = 0; Index < ChangeCount; ++Index) {
        vec2 Inside = min(Point.xy - Changes[Index].xy, Changes[Index].zw - Point.xy);
        Colour = abs(min(Inside.x, Inside.y)) < 0.7 * Blur ? vec3(1.5, 0.1, 0.02) : Colour;
    }
    Colour += Brush.z > 0 ? 0.6 * smoothstep(0.0, 1.0, 1 - abs(distance(Point.xy, Brush.xy) - Brush.z) / Blur) : 0;
    Pixel = Shade(Colour, Point, Up, 1 - TruckShadow());
})";

constexpr const char* kBlackFragmentShader = "out vec4 Pixel; void main() { Pixel = vec4(0, 0, 0, 1); }";

constexpr const char* kSkyVertexShader = R"(
out vec3 Ray;
void main() {
    gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 1, 1);
    Ray = Forward + ToSide * gl_Position.x + ToTop * gl_Position.y;
})";

constexpr const char* kSkyFragmentShader = R"(
in vec3 Ray;
out vec4 Pixel;
void main() {
    vec3 Way = normalize(Ray);
    vec2 At = 2 * Way.xy / (abs(Way.z) + 0.15);
    float Cloud = Noise(At) + Noise(2.3 * At.yx) / 2 + Noise(5.1 * At) / 4 + Noise(11 * At.yx) / 8;
    Pixel = Expose(mix(Sky(Way), vec3(1.9), smoothstep(0.05, 0.7, Cloud) * smoothstep(0.0, 0.2, Way.z)));
})";

/// A prism along Y, from no buffer: a box has four sides, and a wheel has many.
constexpr const char* kPrismVertexShader = R"(
uniform mat4 Pose;
uniform vec3 Centre, Half;
uniform int Sides;
out vec3 Point;
const int Strip[12] = int[](0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4, 5);
void main() {
    int Corner = Strip[gl_VertexID % 12];
    float Angle = 6.2831853 * (gl_VertexID / 12 + Corner % 2 + 0.5) / Sides;
    vec2 Rim = Corner % 5 == 0 ? vec2(0) : vec2(cos(Angle), sin(Angle)) / cos(3.1415927 / Sides);
    Point = (Pose * vec4(Centre + Half * vec3(Rim.x, Corner < 3 ? -1 : 1, Rim.y), 1)).xyz;
    gl_Position = Project(Point);
})";

constexpr const char* kPrismFragmentShader = R"(
in vec3 Point;
uniform vec3 Colour;
out vec4 Pixel;
void main() { Pixel = Shade(Colour, Point, normalize(cross(dFdy(Point), dFdx(Point))), 1); })";
