if(NOT TARGET quadrille_test_reference)
  return()
endif()
quadrille_add_test(faces HOST terms.cc schemes.cc USES quadrille_test_reference RANKS 1 2 3)
function(add_face_physics header)
  quadrille_add_physics(test-faces HEADER ${header} PHYSICS ${ARGN})
endfunction()
add_face_physics(quadrille/physics/interior_penalty.h quadrille::InteriorPenalty quadrille::Nitsche DEGREES 1-3 5 PRECISIONS float)
add_face_physics(physics.h quadrille::NitscheLoad quadrille::Neumann quadrille::Robin DEGREES 1-3 5)
add_face_physics(physics.h user::HighDegreePenalty DEGREES 4 6-8 DIMENSIONS 3)
add_face_physics(physics.h quadrille::Transport quadrille::Upwind quadrille::Outflow quadrille::Inflow user::Radiation
  user::OutwardFlux user::SquaredJump DEGREES 2)
add_face_physics(physics.h user::CoupledInterior user::CoupledBoundary DEGREES 2 COMPONENTS 2
  RULES gauss gauss_plus_one lobatto)
add_face_physics(physics.h user::NormalDerivative user::NormalDerivativeLoad DEGREES 9 DIMENSIONS 2)
add_face_physics(physics.h user::BlackBody DEGREES 2 DIMENSIONS 2 MULTIGRID)
add_face_physics(physics.h quadrille::Traction DEGREES 2 COMPONENTS dim)
add_face_physics(physics.h quadrille::Euler quadrille::EulerFlux quadrille::EulerFarField quadrille::EulerWall
  DEGREES 2 DIMENSIONS 2 COMPONENTS 4)
add_face_physics(physics.h user::Explicit<quadrille::Euler> user::Explicit<quadrille::EulerFlux>
  user::Explicit<quadrille::EulerFarField> user::Explicit<quadrille::EulerWall>
  DEGREES 2 DIMENSIONS 3 COMPONENTS 5 RULES gauss_plus_one)
