//! Games and scenes made in memory, the way that the editor would save them.

use fyrox::core::algebra::{UnitQuaternion, Vector3};
use fyrox::core::{Uuid, pool::Handle, visitor::Visitor};
use fyrox::graph::SceneGraph;
use fyrox::resource::model::{Model, ModelResource, ModelResourceExtension};
use fyrox::scene::collider::{ColliderBuilder, ColliderShape};
use fyrox::scene::mesh::MeshBuilder;
use fyrox::scene::mesh::surface::{SurfaceBuilder, SurfaceData, SurfaceResource};
use fyrox::scene::rigidbody::{RigidBodyBuilder, RigidBodyType};
use fyrox::scene::transform::TransformBuilder;
use fyrox::scene::{Scene, base::BaseBuilder, node::Node, pivot::PivotBuilder};
use kumpu_level::Level;
use kumpu_pack::{Bake, File, Files, Problem};
use kumpu_scene::{Baker, Library};

pub const MAIN: &str = "scenes/main.rgs";

pub struct Game {
    pub files: Files,
    pub library: Library,
    baker: Baker,
}

impl Game {
    pub fn new() -> Self {
        let (library, _) = Library::with_engine(Default::default()).unwrap();
        Self { files: Files::new(), library, baker: Baker::default() }
    }

    pub fn with(scene: &mut Scene) -> Self {
        let mut game = Self::new();
        game.save(MAIN, scene);
        game
    }

    /// Also gives the file a `.meta`, the first time.
    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), File::new(bytes.into()));
        let meta = format!("(\n    resource_id: \"{}\",\n)", Uuid::new_v4());
        self.files.entry(format!("{path}.meta")).or_insert(File::new(meta.into_bytes()));
    }

    pub fn save(&mut self, path: &str, scene: &mut Scene) {
        self.write(path, text(scene));
    }

    pub fn load(&mut self, path: &str) -> ModelResource {
        self.library.switch(&self.files);
        let model = self.library.request::<Model>(path).unwrap();
        self.library.wait(path, &model).unwrap();
        model
    }

    pub fn open(&mut self, path: &str) -> Scene {
        self.load(path).data_ref().get_scene().clone()
    }

    pub fn instance(&mut self, path: &str, scene: &mut Scene) -> Handle<Node> {
        self.load(path).instantiate(scene)
    }

    pub fn bake(&mut self) -> Result<Vec<(String, Vec<u8>)>, Problem> {
        self.baker.bake(&self.files)
    }

    pub fn level(&mut self, path: &str) -> Level {
        let levels = self.bake().unwrap();
        Level::from_bytes(&levels.iter().find(|(scene, _)| scene == path).unwrap().1).unwrap()
    }
}

pub fn visit(scene: &mut Scene) -> Visitor {
    let mut visitor = Visitor::new();
    scene.save("Scene", &mut visitor).unwrap();
    visitor
}

pub fn text(scene: &mut Scene) -> String {
    visit(scene).save_ascii_to_string()
}

pub fn empty() -> Scene {
    let mut scene = Scene::new();
    scene.set_skybox(None);
    scene
}

pub fn at(name: &str, position: [f32; 3]) -> BaseBuilder {
    turned(name, position, [0.0; 3])
}

pub fn turned(name: &str, position: [f32; 3], [x, y, z]: [f32; 3]) -> BaseBuilder {
    let transform = TransformBuilder::new()
        .with_local_position(Vector3::from(position))
        .with_local_rotation(UnitQuaternion::from_euler_angles(x, y, z));
    BaseBuilder::new().with_name(name).with_local_transform(transform.build())
}

pub fn pivot(scene: &mut Scene, base: BaseBuilder) -> Handle<Node> {
    PivotBuilder::new(base).build(&mut scene.graph).to_base()
}

pub fn mesh(scene: &mut Scene, base: BaseBuilder, data: SurfaceData) -> Handle<Node> {
    let surface = SurfaceBuilder::new(SurfaceResource::new_embedded(data)).build();
    MeshBuilder::new(base).with_surfaces(vec![surface]).build(&mut scene.graph).to_base()
}

pub fn cube(size: f32) -> SurfaceData {
    SurfaceData::make_cube(fyrox::core::algebra::Matrix4::new_scaling(size))
}

pub fn collider(scene: &mut Scene, base: BaseBuilder, shape: ColliderShape) -> Handle<Node> {
    ColliderBuilder::new(base)
        .with_shape(shape)
        .with_friction(1.0)
        .build(&mut scene.graph)
        .to_base()
}

pub fn body(
    scene: &mut Scene,
    base: BaseBuilder,
    kind: RigidBodyType,
    shape: ColliderShape,
) -> Handle<Node> {
    let collider = collider(scene, at("collider", [0.0; 3]), shape);
    let body = RigidBodyBuilder::new(base.with_child(collider)).with_body_type(kind);
    body.with_ang_damping(3.0).build(&mut scene.graph).to_base()
}

pub fn wall(scene: &mut Scene, base: BaseBuilder) -> Handle<Node> {
    body(scene, base, RigidBodyType::Static, ColliderShape::cuboid(1.0, 1.0, 1.0))
}

pub fn find(scene: &Scene, name: &str) -> Handle<Node> {
    scene.graph.find_by_name_from_root(name).unwrap().0
}

pub fn node<'a>(level: &'a Level, name: &str) -> &'a kumpu_level::Node {
    level.nodes.iter().find(|node| node.name == name).unwrap()
}

pub fn png(side: u32, shade: u8) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = image::GrayImage::from_pixel(side, 1, [shade].into());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
