import { type LucideIcon, Menu } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, NavLink, Outlet, ScrollRestoration, useLocation, useNavigation } from "react-router";
import { IconButton } from "../ui/Button";
import logo from "./logo.svg";
import { ThemeButton } from "./ThemeButton";
import "./Shell.css";

export interface Destination {
  to: string;
  label: string;
  icon: LucideIcon;
  count?: number;
}

export interface Section {
  title?: string;
  destinations: Destination[];
}

interface Props {
  /** What comes above the navigation, and below it. */
  head?: ReactNode;
  foot?: ReactNode;
  sections: Section[];
}

/** The frame around every page: a sidebar, which at phone width folds into a bar. */
export function Shell({ head, foot, sections }: Props) {
  const { key } = useLocation();
  // Going anywhere folds the menu again.
  const [unfoldedAt, setUnfoldedAt] = useState<string>();
  const unfolded = unfoldedAt === key;
  return (
    <div className="shell" aria-busy={useNavigation().state === "loading"}>
      <a className="shell-skip button" href="#content">
        Skip to the content
      </a>
      <aside className="shell-side" data-unfolded={unfolded}>
        <div className="row spread">
          <Link to="/" className="shell-brand row">
            <img src={logo} alt="" width={22} height={22} />
            Datapipelines
          </Link>
          <IconButton
            className="shell-fold"
            icon={Menu}
            label="Menu"
            aria-expanded={unfolded}
            onClick={() => setUnfoldedAt(unfolded ? undefined : key)}
          />
        </div>
        <div className="shell-menu">
          {head}
          <nav aria-label="Main">
            {sections.map((section) => (
              <NavigationSection key={section.title ?? ""} {...section} />
            ))}
          </nav>
          <div className="shell-foot">
            {foot}
            <ThemeButton />
          </div>
        </div>
      </aside>
      <main id="content" tabIndex={-1}>
        <Outlet />
      </main>
      <ScrollRestoration />
    </div>
  );
}

function NavigationSection({ title, destinations }: Section) {
  if (destinations.length === 0) return null;
  return (
    <div>
      {title && <p className="shell-section">{title}</p>}
      {destinations.map(({ to, label, icon: Icon, count }) => (
        <NavLink key={to} to={to} className="shell-link">
          <Icon aria-hidden />
          {label}
          {count ? <span className="shell-count">{count}</span> : null}
        </NavLink>
      ))}
    </div>
  );
}
