/** What serves this page, as internal/web has marked it. */
export const site = document.documentElement.dataset.site as "cluster" | "cluster-oidc" | "project";
