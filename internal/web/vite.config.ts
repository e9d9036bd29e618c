import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  logLevel: "warn",
  build: {
    outDir: "dist/ui",
    // The Content-Security-Policy admits no font from a data URL.
    assetsInlineLimit: 0,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    reportCompressedSize: false,
    // Libraries mark modules for React's server and its compiler, neither of which is used.
    rolldownOptions: { onLog: (level, log, print) => log.code !== "MODULE_LEVEL_DIRECTIVE" && print(level, log) },
    // Plotly is one file, which only charts load.
    chunkSizeWarningLimit: 2000,
  },
  // `npm run dev` calls the API of the dp dev whose env file was sourced.
  server: { proxy: { "^/(api/|session$|logout$)": process.env.DP_URL ?? "http://127.0.0.1:8000" } },
});
