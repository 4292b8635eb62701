/*
 * One explicit time step of the 2D heat equation.
 * Edge cells are held fixed. Stable for r = kappa*dt/h^2 <= 1/4.
 */
typedef double real_t;

#define AT(i, j) ((j) * nx + (i))

__global__ void heat_step(int nx, int ny, real_t r,
                          const real_t *u, real_t *unew)
{
   const int i = blockDim.x * blockIdx.x + threadIdx.x;
   const int j = blockDim.y * blockIdx.y + threadIdx.y;

   if (i >= nx || j >= ny) return;

   real_t c = u[AT(i, j)];

   if (i > 0 && i < nx - 1 && j > 0 && j < ny - 1) {
      real_t lap = u[AT(i - 1, j)] + u[AT(i + 1, j)]
                 + u[AT(i, j - 1)] + u[AT(i, j + 1)] - 4.0 * c;
      c += r * lap;
   }
   unew[AT(i, j)] = c;
}
